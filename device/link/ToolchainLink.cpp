// Images that another toolchain's programs make: NVIDIA's for a cubin, the host's for a CPU.

#include "common/Errors.h"
#include "common/Files.h"
#include "device/explain/Explain.h"
#include "device/link/LinkImage.h"
#include "device/support/Serial.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace offlink::device {
namespace {

struct ToolInput {
  /// What it holds, for messages.
  std::string description;
  std::string contents;
  /// A native object's is its user's, as the tools print it.
  std::string fileStem;
};

std::vector<ToolInput> gatherInputs(const ImageBuild &build) {
  std::vector<ToolInput> inputs;
  for (const Input *input : nativeInputs(build))
    inputs.push_back({input->origin, input->contents.getBuffer().str(),
                      sys::path::filename(input->origin).str()});
  for (auto [index, slice, compiled] : enumerate(build.plan.slices, build.slices))
    if (!slice.members.empty() || inputs.empty())
      inputs.push_back({nameSlice(build, slice),
                        compiled.restoreNames.apply(compiled.result.object),
                        "slice" + utostr(index)});
  return inputs;
}

class Ptxas {
public:
  static Expected<Ptxas> find(LinkContext &context, const ImageRequest &request) {
    Expected<std::string> path = context.services.findTool("ptxas");
    if (!path)
      return path.takeError();
    sys::fs::file_status status;
    if (std::error_code problem = sys::fs::status(*path, status))
      return createFileError(*path, problem);
    return Ptxas{context, request, *path,
                 serialize(*path, status.getSize(),
                           status.getLastModificationTime().time_since_epoch().count())};
  }

  struct Output {
    std::string cubin, messages;
    static void fields(auto &self, auto &visit) { visit(self.cubin, self.messages); }
  };

  /// Each worker has its own.
  struct Files {
    std::string source, cubin, log;
  };

  Expected<Output> assemble(const ToolInput &input, const Files &files) const {
    std::vector<std::string> options = optionsFor(input.contents);
    std::string key = serialize(identity, options, digestOf(input.contents));
    if (auto cached = deserialize<Output>(context.cache.get(key).value_or("")))
      return *cached;

    const auto &[source, cubin, log] = files;
    if (Error error = joinErrors(writeFile(source, input.contents), writeFile(log, "")))
      return error;
    std::vector<StringRef> command = {path, "--output-file", cubin, source};
    append_range(command, options);
    std::string problem;
    int status = sys::ExecuteAndWait(path, command, std::nullopt,
                                     {StringRef(), StringRef(log), StringRef(log)}, 0, 0, &problem);
    auto messages = readFile(log);
    if (!messages)
      return messages.takeError();
    Output output{.messages = (*messages)->getBuffer().trim().str()};
    if (status)
      return failure("ptxas cannot compile " + input.description + " for " + request.target.name() +
                     ": " + problem + output.messages);
    auto object = readFile(cubin);
    if (!object)
      return object.takeError();
    output.cubin = (*object)->getBuffer();
    context.cache.put(key, serialize(output));
    return output;
  }

  LinkContext &context;
  const ImageRequest &request;
  std::string path, identity;

private:
  /// ptxas refuses to optimise code that has full debug information.
  std::vector<std::string> optionsFor(StringRef ptx) const {
    std::vector<std::string> options = {"-m64", "--compile-only", "--gpu-name",
                                        request.target.arch()};
    if (ptx.substr(ptx.find("\n.target ")).drop_front().split('\n').first.contains("debug"))
      append_values(options, "-g", "--dont-merge-basicblocks", "--return-at-end");
    else
      options.push_back("-O" + utostr(request.compile.optLevel));
    if (options.back() != "--return-at-end" && ptx.contains("\t.loc\t"))
      options.emplace_back("-lineinfo");
    append_range(options, request.ptxasArguments);
    return options;
  }
};

Error assemblePtx(LinkContext &context, const ImageBuild &build,
                  MutableArrayRef<ToolInput> inputs) {
  std::vector<ToolInput *> sources;
  std::vector<Task> tasks;
  for (ToolInput &input : inputs)
    if (!StringRef(input.contents).starts_with(ELF::ElfMagic)) {
      sources.push_back(&input);
      tasks.push_back({.cost = input.contents.size()});
    }
  if (sources.empty())
    return Error::success();
  Expected<Ptxas> ptxas = Ptxas::find(context, *build.request);
  if (!ptxas)
    return ptxas.takeError();
  std::vector<Ptxas::Output> outputs(sources.size());
  std::vector<Ptxas::Files> files(std::min<size_t>(context.workers.size(), tasks.size()));
  for (auto &[source, cubin, log] : files)
    for (auto [path, name] :
         {std::pair(&source, "slice.ptx"), {&cubin, "slice.cubin"}, {&log, "log"}})
      if (Error error = context.services.temporaryPath(name).moveInto(*path))
        return error;
  if (Error error = context.workers.run(tasks, [&](size_t task, unsigned worker) {
        return ptxas->assemble(*sources[task], files[worker]).moveInto(outputs[task]);
      }))
    return error;
  context.cache.finishLink(0, 0);
  for (auto [source, output] : zip(sources, outputs)) {
    source->contents = std::move(output.cubin);
    if (!output.messages.empty())
      context.services.print(output.messages);
  }
  return Error::success();
}

/// The tool's own message names temporary files, so the likely causes are added in the user's
/// terms.
Error addUndefinedSymbols(const ImageBuild &build, Error errors) {
  const Program &program = build.program;
  for (const Node &node : program.nodes)
    if (node.prevails && node.symbol->binding == Binding::Undefined &&
        node.symbol->kind != Kind::Lds && !node.inRuntime && build.request->explainUndefined &&
        !build.request->explainUndefined(node.symbol->name).empty())
      addFailure(errors, explainUndefined(build, node.symbol->name));
  return errors;
}

LinkedImage runLinker(LinkContext &context, const ImageBuild &build, StringRef tool,
                      ArrayRef<ToolInput> inputs, StringRef extension,
                      ArrayRef<std::string> options) {
  Expected<std::string> output = context.services.temporaryPath("image");
  if (!output)
    return output.takeError();
  std::vector<std::string> arguments = {"-o", *output};
  for (const ToolInput &input : inputs) {
    if (Error error = context.services.temporaryPath(input.fileStem + extension.str())
                          .moveInto(arguments.emplace_back()))
      return error;
    if (Error error = writeFile(arguments.back(), input.contents))
      return error;
  }
  append_range(arguments, options);
  if (Error error = context.services.runTool(tool, arguments))
    return addUndefinedSymbols(build, std::move(error));
  return readFile(*output);
}

} // namespace

LinkedImage linkCubin(LinkContext &context, ImageBuild &build) {
  std::vector<ToolInput> inputs = gatherInputs(build);
  if (Error error = assemblePtx(context, build, inputs))
    return error;
  std::vector<std::string> options = {"-arch", build.request->target.arch()};
  append_range(options, build.request->linkerArguments);
  return runLinker(context, build, "nvlink", inputs, ".cubin", options);
}

LinkedImage linkSharedLibrary(LinkContext &context, ImageBuild &build) {
  std::vector<ToolInput> inputs = gatherInputs(build);
  // The image has the host program's symbols too, and must not bind to them.
  std::vector<std::string> options = {"--no-default-config", "--target=" + build.settings.triple,
                                      "-shared", "-Wl,-Bsymbolic", "-Wl,--no-undefined"};
  for (const std::string &argument : build.request->linkerArguments)
    append_values(options, "-Xlinker", argument);
  return runLinker(context, build, "clang", inputs, ".o", options);
}

} // namespace offlink::device
