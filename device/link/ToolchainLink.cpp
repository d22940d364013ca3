// Images that another toolchain's programs make: NVIDIA's for a cubin, the host's for a CPU.

#include "common/Errors.h"
#include "common/Files.h"
#include "device/link/LinkImage.h"
#include "device/schedule/Keys.h"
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

std::vector<ToolInput> gatherInputs(const CompiledImage &image) {
  const Plan &plan = *image.plan;
  std::vector<ToolInput> inputs;
  for (const Input *input : plan.program().nativeInputs())
    inputs.push_back({input->origin, input->contents.getBuffer().str(),
                      sys::path::filename(input->origin).str()});
  for (auto [index, slice, compiled] : enumerate(plan.slices, image.slices))
    if (!slice.members.empty() || inputs.empty())
      inputs.push_back({nameSlice(plan, slice), compiled.restoreNames.apply(compiled.result.object),
                        "slice" + utostr(index)});
  return inputs;
}

class Ptxas {
public:
  static Expected<Ptxas> find(const Tools &tools, const ImageRequest &request) {
    Expected<std::string> path = tools.services.findTool("ptxas");
    if (!path)
      return path.takeError();
    sys::fs::file_status status;
    if (std::error_code problem = sys::fs::status(*path, status))
      return createFileError(*path, problem);
    return Ptxas{request, *path,
                 serialize(*path, status.getSize(),
                           status.getLastModificationTime().time_since_epoch().count())};
  }

  struct Output {
    std::string cubin, messages;
    static void fields(auto &self, auto &visit) { visit(self.cubin, self.messages); }
  };

  std::string keyOf(const ToolInput &input) const {
    return serialize(identity, optionsFor(input.contents), digestOf(input.contents),
                     digestFiles(filesNamedBy(request.ptxasArguments)));
  }

  /// Each worker has its own.
  struct Files {
    std::string source, cubin, log;
  };

  Expected<Output> assemble(const ToolInput &input, const Files &files) const {
    std::vector<std::string> options = optionsFor(input.contents);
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
    return output;
  }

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

Error assemblePtx(const Tools &tools, const Plan &plan, MutableArrayRef<ToolInput> inputs) {
  std::vector<ToolInput *> sources;
  std::vector<Task> tasks;
  for (ToolInput &input : inputs)
    if (!StringRef(input.contents).starts_with(ELF::ElfMagic)) {
      sources.push_back(&input);
      tasks.push_back({.cost = input.contents.size()});
    }
  if (sources.empty())
    return Error::success();
  Expected<Ptxas> ptxas = Ptxas::find(tools, plan.request());
  if (!ptxas)
    return ptxas.takeError();
  std::vector<Ptxas::Files> files(std::min<size_t>(tools.workers.size(), tasks.size()));
  for (auto &[source, cubin, log] : files)
    for (auto [path, name] :
         {std::pair(&source, "slice.ptx"), {&cubin, "slice.cubin"}, {&log, "log"}})
      if (Error error = tools.services.temporaryPath(name).moveInto(*path))
        return error;
  std::vector<std::optional<Reply>> replies(sources.size());
  auto begin = [&](size_t task, unsigned worker) -> std::optional<std::string> {
    std::optional<std::string> cached = tools.cache.get(ptxas->keyOf(*sources[task]));
    if (!cached)
      return serialize(worker);
    replies[task].emplace(std::move(*cached));
    return std::nullopt;
  };
  auto perform = [&](size_t task, StringRef worker) {
    return toReply(ptxas->assemble(*sources[task], files[*deserialize<unsigned>(worker)]));
  };
  auto finish = [&](size_t task, Reply reply) {
    if (reply)
      tools.cache.put(ptxas->keyOf(*sources[task]), *reply);
    return static_cast<bool>(replies[task].emplace(std::move(reply)));
  };
  tools.workers.run(tasks, {begin, perform, finish});

  Error errors = Error::success();
  for (auto [source, reply] : zip(sources, replies)) {
    if (!*reply) {
      addError(errors, reply->takeError());
      continue;
    }
    Ptxas::Output output = *deserialize<Ptxas::Output>(**reply);
    source->contents = std::move(output.cubin);
    if (!output.messages.empty())
      tools.services.print(output.messages);
  }
  return errors;
}

/// The tool's own message names temporary files, so the likely causes are added in the user's
/// terms.
Error addUndefinedSymbols(const Plan &plan, Error errors) {
  const Program &program = plan.program();
  for (const Node &node : program.nodes)
    if (node.prevails && node.symbol->binding == Binding::Undefined &&
        node.symbol->kind != Kind::Lds && !node.inRuntime && plan.request().explainUndefined &&
        !plan.request().explainUndefined(node.symbol->name).empty())
      addError(errors, undefinedSymbol(plan, node.symbol->name));
  return errors;
}

Expected<LinkedImage> runLinker(const Tools &tools, const Plan &plan, StringRef tool,
                                ArrayRef<ToolInput> inputs, StringRef extension,
                                ArrayRef<std::string> options) {
  Expected<std::string> output = tools.services.temporaryPath("image");
  if (!output)
    return output.takeError();
  std::vector<std::string> arguments = {"-o", *output};
  for (const ToolInput &input : inputs) {
    if (Error error = tools.services.temporaryPath(input.fileStem + extension.str())
                          .moveInto(arguments.emplace_back()))
      return error;
    if (Error error = writeFile(arguments.back(), input.contents))
      return error;
  }
  append_range(arguments, options);
  if (Error error = tools.services.runTool(tool, arguments))
    return addUndefinedSymbols(plan, std::move(error));
  LinkedImage linked;
  if (Error error = readFile(*output).moveInto(linked.contents))
    return error;
  return linked;
}

} // namespace

Expected<LinkedImage> linkCubin(const CompiledImage &image, const Tools &tools) {
  const Plan &plan = *image.plan;
  std::vector<ToolInput> inputs = gatherInputs(image);
  if (Error error = assemblePtx(tools, plan, inputs))
    return error;
  std::vector<std::string> options = {"-arch", plan.request().target.arch()};
  append_range(options, plan.request().linkerArguments);
  return runLinker(tools, plan, "nvlink", inputs, ".cubin", options);
}

Expected<LinkedImage> linkSharedLibrary(const CompiledImage &image, const Tools &tools) {
  const Plan &plan = *image.plan;
  std::vector<ToolInput> inputs = gatherInputs(image);
  // The image has the host program's symbols too, and must not bind to them.
  std::vector<std::string> options = {"--no-default-config", "--target=" + image.settings.triple,
                                      "-shared", "-Wl,-Bsymbolic", "-Wl,--no-undefined"};
  // With CLANG_NO_DEFAULT_CONFIG set, clang calls the first of these unused.
  options.emplace_back("-Qunused-arguments");
  for (const std::string &argument : plan.request().linkerArguments)
    append_values(options, "-Xlinker", argument);
  return runLinker(tools, plan, "clang", inputs, ".o", options);
}

} // namespace offlink::device
