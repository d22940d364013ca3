// Makes an AMDGPU code object: corrects and joins what each object says of its kernels, runs lld
// in process, and checks the result.

#include "common/Errors.h"
#include "common/Files.h"
#include "common/abi/Amdgpu.h"
#include "common/abi/KernelName.h"
#include "device/compile/Compiler.h"
#include "device/explain/Explain.h"
#include "device/link/ElfEditor.h"
#include "device/link/KernelRecords.h"
#include "device/link/LinkImage.h"

#include "lld/Common/Driver.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/TimeProfiler.h"

LLD_HAS_DRIVER(elf)

using namespace llvm;

namespace offlink::device {
namespace {

struct Object {
  /// What lld calls it in its messages.
  std::string name;
  std::string bytes;
  Renaming restoreNames;
  /// Null for a native object.
  std::vector<Diagnostic> *diagnostics = nullptr;

  bool isNative() const { return !diagnostics; }
};

Expected<StringMap<Budget>> findBudgets(const ImageBuild &build) {
  std::vector<FunctionUsage> native;
  Compiler compiler;
  for (const Input *input : nativeInputs(build)) {
    std::string aligned = input->contents.getBuffer().str();
    auto functions = compiler.measureNative(build.settings, MemoryBufferRef(aligned, ""));
    if (!functions)
      return createFileError(input->origin, functions.takeError());
    append_range(native, *functions);
  }
  return computeBudgets(build, native);
}

/// Native objects come first, so that the last object is a slice, with kernels if any has them.
std::vector<Object> takeObjects(ImageBuild &build) {
  std::vector<Object> objects;
  for (const Input *input : nativeInputs(build))
    objects.push_back({input->origin, input->contents.getBuffer().str()});
  for (auto [index, slice] : enumerate(build.slices))
    objects.push_back({"slice" + utostr(index), std::move(slice.result.object), slice.restoreNames,
                       &slice.result.diagnostics});
  return objects;
}

class ObjectFinisher {
public:
  ObjectFinisher(const ImageBuild &build, const StringMap<Budget> &budgets)
      : budgets(budgets), processor(build.request->target.budgetedProcessor()) {
    for (uint32_t input : build.program.linkedInputs)
      metadata.addPrintfFormats(build.inputs[input].summary.printfFormats);
  }

  Error finish(Object &object, bool isLast) {
    Expected<ElfEditor> editor = ElfEditor::open(object.bytes);
    if (!editor)
      return editor.takeError();
    for (StringRef document : editor->metadata()) {
      auto kernels = metadata.add(document, object.restoreNames);
      if (!kernels)
        return kernels.takeError();
      for (msgpack::MapDocNode kernel : *kernels)
        correctBudget(object, *editor, kernel);
    }
    std::string merged = isLast ? metadata.write() : "";
    editor->replaceMetadata(isLast ? std::optional<StringRef>(merged) : std::nullopt);
    editor->renameSymbols(object.restoreNames);
    if (!isLast && !object.isNative())
      editor->trimCodePadding();
    editor->finish();
    return Error::success();
  }

private:
  void correctBudget(const Object &object, const ElfEditor &editor, msgpack::MapDocNode kernel) {
    StringRef name = kernel[amdgpu::key::descriptor].getString().drop_back(strlen(".kd"));
    Budget budget = budgets.lookup(name);
    auto *descriptor = editor.kernels().lookup(object.restoreNames.inverse().apply(name));
    if (!processor || !descriptor || !(budget.guessed || missesDynamicStack(budget, kernel)))
      return;
    // A native kernel's own counts also cover the registers that its encodings only imply.
    if (object.isNative() && kernel[amdgpu::key::vgprs].getKind() == msgpack::Type::UInt &&
        !budget.registers.agprs)
      budget.registers.include(
          {.vgprs = static_cast<uint32_t>(kernel[amdgpu::key::vgprs].getUInt())});
    writeBudget(budget, *processor, *descriptor, kernel);
    if (!object.isNative())
      correctRemarks(kernel, *object.diagnostics);
  }

  const StringMap<Budget> &budgets;
  const Processor *processor;
  MergedMetadata metadata;
};

Error saveObjects(StringRef prefix, const ImageBuild &build, ArrayRef<Object> objects) {
  for (auto [index, object] : enumerate(objects.take_back(build.slices.size())))
    if (Error error = writeFile(sliceTempsPrefix(prefix, build, index) + ".o", object.bytes))
      return error;
  return Error::success();
}

/// One archive costs the file system far less than an object for each slice.
Expected<std::string> writeArchiveOf(LinkContext &context, ArrayRef<Object> objects) {
  std::vector<NewArchiveMember> members;
  for (const Object &object : objects)
    members.emplace_back(MemoryBufferRef(object.bytes, object.name));
  auto archive = writeArchiveToBuffer(members, SymtabWritingMode::NoSymtab, object::Archive::K_GNU,
                                      /*Deterministic=*/true, /*Thin=*/false);
  if (!archive)
    return archive.takeError();
  Expected<std::string> path = context.services.temporaryPath("slices.a");
  if (!path)
    return path.takeError();
  if (Error error = writeFile(*path, (*archive)->getBuffer()))
    return error;
  return path;
}

std::vector<std::string> lldArguments(const ImageBuild &build, StringRef archive,
                                      StringRef output) {
  std::vector<std::string> arguments = {
      "ld.lld",          "-shared",         "--no-undefined", "--threads=1",        "--no-demangle",
      "--error-limit=0", "--whole-archive", archive.str(),    "--no-whole-archive", "-o",
      output.str()};
  if (!build.plan.wholeImage) {
    arguments.emplace_back("--gc-sections");
    for (auto [id, node] : enumerate(build.program.nodes))
      if (node.root && node.symbol->isDefined() && !node.symbol->exported)
        arguments.push_back(("--undefined=" + build.plan.linkName(build.program, id)).str());
  }
  append_range(arguments, build.request->linkerArguments);
  return arguments;
}

/// lld knows only slices, so its undefined symbols are explained again from the index.
Error explainLldFailure(const ImageBuild &build, StringRef messages) {
  Regex undefined("^undefined (hidden |protected |internal )?symbol: ([^\n]*)");
  Error errors = Error::success();
  for (StringRef message : drop_begin(split(messages, "ld.lld: error: "))) {
    SmallVector<StringRef, 3> parts;
    addFailure(errors, undefined.match(message, &parts)
                           ? explainUndefined(build, parts[2])
                           : "cannot link the device code for " + build.request->target.name() +
                                 ": " + message.trim().str());
  }
  if (errors)
    return errors;
  return failure("lld failed for " + build.request->target.name() + ": " + messages.trim());
}

LinkedImage runLld(LinkContext &context, const ImageBuild &build, ArrayRef<Object> objects) {
  TimeTraceScope scope("lld");
  std::string archive, output;
  if (Error error = joinErrors(writeArchiveOf(context, objects).moveInto(archive),
                               context.services.temporaryPath("image").moveInto(output)))
    return error;
  std::vector<std::string> arguments = lldArguments(build, archive, output);
  if (context.options.verbose)
    context.services.print(join(arguments, " "));
  std::vector<const char *> pointers;
  transform(arguments, std::back_inserter(pointers), std::mem_fn(&std::string::c_str));

  std::string messages;
  raw_string_ostream messageStream(messages);
  if (lld::lldMain(pointers, outs(), messageStream, {{lld::Gnu, &lld::elf::link}}).retCode)
    return explainLldFailure(build, messages);
  if (!messages.empty())
    context.services.print(StringRef(messages).rtrim());
  return readFile(output);
}

/// A budget that is too small corrupts other waves silently, so the image itself is checked.
Error checkBudgets(const ImageBuild &build, const StringMap<Budget> &budgets, StringRef image) {
  const Processor *processor = build.request->target.budgetedProcessor();
  if (!processor)
    return Error::success();
  std::string bytes = image.str();
  Expected<ElfEditor> reader = ElfEditor::open(bytes);
  if (!reader)
    return reader.takeError();
  Error errors = Error::success();
  for (const auto &[name, descriptor] : reader->kernels())
    if (std::string shortfall = findShortfall(budgets.lookup(name), *processor, *descriptor);
        !shortfall.empty())
      addFailure(errors, "kernel " + demangled(name) + " for " + build.request->target.name() +
                             " " + shortfall +
                             "; inline assembly must list the registers that it uses");
  return errors;
}

} // namespace

LinkedImage linkCodeObject(LinkContext &context, ImageBuild &build) {
  Expected<StringMap<Budget>> budgets = findBudgets(build);
  if (!budgets)
    return budgets.takeError();
  std::vector<Object> objects = takeObjects(build);
  ObjectFinisher finisher(build, *budgets);
  for (Object &object : objects)
    if (Error error = finisher.finish(object, &object == &objects.back()))
      return createFileError(object.name, std::move(error));
  if (context.options.saveTempsPrefix)
    if (Error error = saveObjects(*context.options.saveTempsPrefix, build, objects))
      return error;

  LinkedImage image = runLld(context, build, objects);
  if (!image)
    return image;
  if (Error error = checkBudgets(build, *budgets, (*image)->getBuffer()))
    return error;
  return image;
}

} // namespace offlink::device
