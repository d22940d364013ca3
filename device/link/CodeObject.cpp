// Makes an AMDGPU code object: corrects and joins what each object says of its kernels, and runs
// lld.

#include "common/Errors.h"
#include "common/Files.h"
#include "common/abi/Amdgpu.h"
#include "common/abi/KernelName.h"
#include "device/compile/Compiler.h"
#include "device/compile/Registers.h"
#include "device/link/ElfEditor.h"
#include "device/link/KernelRecords.h"
#include "device/link/LinkImage.h"
#include "device/link/Lld.h"
#include "device/link/RestoreLines.h"
#include "workarounds/Table.h"

#include "common/LlvmRelease.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace offlink::device {
namespace {

struct Object {
  /// What lld calls it in its messages.
  std::string name;
  std::string bytes;
  Renaming restoreNames;
  bool isNative = false;
  ArrayRef<Placeholders> placeholders;
};

/// Neither frames nor calls are read from an object that offlink did not compile, so each of its
/// functions may do anything.
Expected<std::vector<FunctionUsage>> measureNativeCode(const CompiledImage &image) {
  std::vector<FunctionUsage> functions;
  for (const Input *input : image.plan->program().nativeInputs()) {
    Expected<std::unique_ptr<TargetMachine>> machine = createMachine(image.settings);
    if (!machine)
      return machine.takeError();
    std::string aligned = input->contents.getBuffer().str();
    auto decoded = RegisterCounter(**machine).decodeFunctions(
        MemoryBufferRef(aligned, ""), [&](StringRef) -> const MCSubtargetInfo & {
          return release::fromMachine((*machine)->getMCSubtargetInfo());
        });
    if (!decoded)
      return createFileError(input->origin, decoded.takeError());
    for (const auto &[name, counts] : *decoded)
      functions.push_back({.name = name,
                           .decoded = counts,
                           .dynamicFrame = true,
                           .callsIndirectly = true,
                           .addressTaken = true});
  }
  return functions;
}

/// Native objects come first, so that the last object is a slice, with kernels if any has them.
std::vector<Object> copyObjects(const CompiledImage &image) {
  std::vector<Object> objects;
  for (const Input *input : image.plan->program().nativeInputs())
    objects.push_back({input->origin, input->contents.getBuffer().str(), {}, /*isNative=*/true});
  for (auto [index, slice] : enumerate(image.slices))
    objects.push_back({"slice" + utostr(index), slice.result.object, slice.restoreNames,
                       /*isNative=*/false, slice.placeholders});
  return objects;
}

class ObjectFinisher {
public:
  ObjectFinisher(const Plan &plan, const StringMap<Budget> &budgets, LinkedImage &linked)
      : plan(plan), program(plan.program()), budgets(budgets), linked(linked),
        processor(plan.request().target.budgetedProcessor()) {
    for (uint32_t input : plan.program().linkedInputs)
      metadata.addPrintfFormats(plan.program().inputs[input].summary.printfFormats);
  }

  Error finish(Object &object, bool isLast) {
    Expected<ElfEditor> editor = ElfEditor::open(object.bytes);
    if (!editor)
      return editor.takeError();
    for (StringRef document : editor->metadata()) {
      auto kernels = metadata.add(document, object.restoreNames);
      if (!kernels)
        return kernels.takeError();
      for (msgpack::MapDocNode kernel : *kernels) {
        StringRef name =
            kernel[amdgpu::key::descriptor].getString().drop_back(amdgpu::descriptorSuffix.size());
        auto *descriptor = editor->kernels().lookup(object.restoreNames.inverse().apply(name));
        if (!processor || !descriptor)
          continue;
        correctBudget(object, name, *descriptor, kernel);
        limitWorkGroupAsLastResort(name, *descriptor, kernel);
        checkOccupancy(name, kernel);
      }
    }
    std::string merged = isLast ? metadata.write() : "";
    editor->replaceMetadata(isLast ? std::optional<StringRef>(merged) : std::nullopt);
    if (plan.request().selection().has(workarounds::Id::WeakSymbols))
      editor->hideUndefinedWeakSymbols([&](StringRef name) {
        auto found = program.byName.find(name);
        return found == program.byName.end() || !program.symbol(found->second).isDefined();
      });
    if (Error error = restoreLines(*editor, object.placeholders, object.restoreNames))
      return error;
    editor->renameSymbols(object.restoreNames);
    if (!isLast && !object.isNative)
      editor->trimCodePadding();
    if (!object.isNative && !plan.wholeImage)
      editor->shareAbbreviations();
    editor->finish();
    return Error::success();
  }

private:
  /// Refusing the program would be worse, as most launches are far below the declared limit.
  void limitWorkGroupAsLastResort(StringRef name, const amdhsa::kernel_descriptor_t &descriptor,
                                  msgpack::MapDocNode kernel) {
    auto node = program.byName.find(name);
    if (node != program.byName.end() && !plan.options.splitRegisters.contains(node->second))
      return;
    if (std::optional<uint32_t> size = limitWorkGroup(*processor, descriptor, kernel))
      linked.warnings.push_back("kernel " + demangled(name) + " for " +
                                plan.request().target.name() +
                                " has so many registers that it can only be launched with up to " +
                                utostr(*size) + " work-items in a work-group");
  }

  /// Clang warns where callees keep a kernel from the occupancy that it asks for. Any warning here
  /// leaves the file to clang, which says so in its own words.
  void checkOccupancy(StringRef name, msgpack::MapDocNode kernel) {
    auto node = program.byName.find(name);
    if (!plan.request().compile.isFromPlugin || node == program.byName.end() ||
        plan.isSelfContained(node->second))
      return;
    const Symbol &symbol = program.symbol(node->second);
    unsigned waveSize = program.waveSize ? program.waveSize : processor->usualWaveSize();
    if (symbol.leastWaves <= processor->maxWaves &&
        processor->wavesWith(readResources(kernel).vgprs, waveSize) < symbol.leastWaves)
      linked.warnings.push_back("kernel " + demangled(name) +
                                " misses the occupancy that it asks for");
  }

  void correctBudget(const Object &object, StringRef name, amdhsa::kernel_descriptor_t &descriptor,
                     msgpack::MapDocNode kernel) {
    Budget budget = budgets.lookup(name);
    // For a dynamic stack the back end may count only the kernel's own frame. But the host sizes a
    // target region's stack by this figure.
    Resources stated = readResources(kernel);
    bool hidesFrames = stated.dynamicStack && KernelName(name).isTargetRegion() &&
                       budget.stackBytes > stated.scratchBytes;
    if (!budget.guessed && !hidesFrames && !missesDynamicStack(budget, kernel))
      return;
    // The graph of a whole image leaves out the pointers that other images may pass.
    budget.dynamicStack |= hidesFrames && plan.wholeImage;
    // A native kernel's own counts also cover the registers that its encodings only imply.
    if (object.isNative && kernel[amdgpu::key::vgprs].getKind() == msgpack::Type::UInt &&
        !budget.registers.agprs)
      budget.registers.include(
          {.vgprs = static_cast<uint32_t>(kernel[amdgpu::key::vgprs].getUInt())});
    writeBudget(budget, *processor, descriptor, kernel);
    if (!object.isNative)
      linked.finalResources[name] = readResources(kernel);
  }

  const Plan &plan;
  const Program &program;
  const StringMap<Budget> &budgets;
  LinkedImage &linked;
  const Processor *processor;
  MergedMetadata metadata;
};

Error saveObjects(StringRef prefix, const Plan &plan, ArrayRef<Object> objects) {
  for (auto [index, object] : enumerate(objects.take_back(plan.slices.size())))
    if (Error error = writeFile(sliceTempsPrefix(prefix, plan, index) + ".o", object.bytes))
      return error;
  return Error::success();
}

} // namespace

Expected<LinkedImage> linkCodeObject(const CompiledImage &image, const Tools &tools) {
  const Plan &plan = *image.plan;
  Expected<std::vector<FunctionUsage>> native = measureNativeCode(image);
  if (!native)
    return native.takeError();
  Expected<StringMap<Budget>> budgets = computeBudgets(image, *native);
  if (!budgets)
    return budgets.takeError();

  LinkedImage linked;
  for (const auto &[kernel, budget] : *budgets)
    linked.causes[kernel] = budget.causes;
  std::vector<Object> objects = copyObjects(image);
  std::vector<MemoryBufferRef> finished;
  ObjectFinisher finisher(plan, *budgets, linked);
  for (Object &object : objects) {
    if (Error error = finisher.finish(object, &object == &objects.back()))
      return createFileError(object.name, std::move(error));
    finished.emplace_back(object.bytes, object.name);
  }
  if (tools.options.saveTempsPrefix)
    if (Error error = saveObjects(*tools.options.saveTempsPrefix, plan, objects))
      return error;

  if (Error error = runLld(plan, finished, tools).moveInto(linked.contents))
    return error;
  return linked;
}

} // namespace offlink::device
