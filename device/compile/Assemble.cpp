#include "device/compile/Assemble.h"

#include "common/LlvmRelease.h"
#include "common/abi/Amdgpu.h"
#include "common/abi/OpenMP.h"
#include "common/abi/Processor.h"
#include "common/ir/Calls.h"
#include "device/compile/Interfaces.h"
#include "device/compile/LdsLowering.h"
#include "device/compile/LoadPiece.h"
#include "device/compile/QueryArguments.h"
#include "device/compile/WholeImage.h"
#include "device/openmp/RegionCalls.h"
#include "device/support/RunPasses.h"
#include "workarounds/Table.h"
#include "workarounds/openmp-opt/Repairs.h"

#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/IRMover.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/WholeProgramDevirt.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace offlink::device {
namespace {

Error linkPieces(const Job &job, Module &slice) {
  IRMover mover(slice);
  for (size_t number = 0; number < job.pieces.size(); ++number) {
    auto piece = loadPiece(job, number, slice);
    if (!piece)
      return piece.takeError();
    std::vector<GlobalValue *> definitions;
    for (GlobalValue &global : (*piece)->global_values())
      if (!global.isDeclaration())
        definitions.push_back(&global);
    if (Error error = mover.move(std::move(*piece), definitions, nullptr, false))
      return error;
  }
  return Error::success();
}

/// Code for a generic processor joins the image of a specific one, and must agree with it on ECC.
void specializeGenericCode(const Settings &settings, Module &slice) {
  for (Function &function : slice)
    if (isGenericProcessor(function.getFnAttribute("target-cpu").getValueAsString()))
      function.addFnAttr("target-cpu", settings.processor);
}

/// A shown function must keep the address of its one definition. Direct calls use a private copy.
void callPrivateCopies(Module &slice) {
  SmallVector<Function *> shown;
  for (Function &function : slice)
    if (function.hasAvailableExternallyLinkage() && any_of(function.uses(), isDirectCall))
      shown.push_back(&function);
  for (Function *function : shown) {
    if (all_of(function->uses(), isDirectCall))
      function->setLinkage(GlobalValue::InternalLinkage);
    else
      function->replaceUsesWithIf(makePrivateCopy(*function), isDirectCall);
  }
}

/// A constructor needs no address of its own, so a shown one runs as a private copy.
void addStructors(const Directives &directives, Module &slice) {
  for (const StructorCall &call : directives.structors) {
    Function *function = slice.getFunction(call.function);
    if (function && function->hasAvailableExternallyLinkage())
      function = makePrivateCopy(*function);
    if (function)
      (call.isDestructor ? appendToGlobalDtors : appendToGlobalCtors)(slice, function,
                                                                      call.priority, nullptr);
  }
}

/// Fixed LDS stays visible while optimising, as code in other slices reads and writes it.
void internalize(const Directives &directives, Module &slice) {
  StringSet<> visible;
  visible.insert(directives.defined.begin(), directives.defined.end());
  for (const FixedLds &variable : directives.fixedLds)
    visible.insert(variable.name);
  for (GlobalValue &global : slice.global_values())
    if (!global.isDeclarationForLinker() && !global.hasLocalLinkage() &&
        !global.hasAppendingLinkage() && !visible.contains(global.getName()))
      global.setLinkage(GlobalValue::InternalLinkage);
}

bool hasStructors(const Module &slice) {
  return slice.getNamedGlobal("llvm.global_ctors") || slice.getNamedGlobal("llvm.global_dtors");
}

void addFactsFromOtherSlices(const Job &job, Module &slice) {
  for (const Interface &callee : job.callees)
    if (Function *function = slice.getFunction(callee.name); function && function->isDeclaration())
      applyInterface(callee, *function);
  if (job.directives.workGroupSize)
    for (StringRef name : job.directives.defined)
      if (Function *function = slice.getFunction(name))
        function->addFnAttr(amdgpu::workGroupSizeAttribute,
                            ("1," + Twine(job.directives.workGroupSize)).str());
  if (job.directives.leastWaves)
    for (StringRef name : job.directives.shared)
      if (Function *function = slice.getFunction(name);
          function && !function->hasFnAttribute(amdgpu::wavesAttribute))
        function->addFnAttr(amdgpu::wavesAttribute, std::to_string(job.directives.leastWaves));

  constexpr StringLiteral versionFlag = amdgpu::codeObjectVersionFlag;
  if (job.settings.codeObjectVersion && !slice.getModuleFlag(versionFlag))
    slice.addModuleFlag(Module::Error, versionFlag, job.settings.codeObjectVersion);
  // The list's presence gives kernels a printf buffer. The final link fills it, once for all.
  if (job.directives.usesPrintf)
    slice.getOrInsertNamedMetadata(amdgpu::printfFormatList);
}

} // namespace

Expected<std::unique_ptr<Module>> assembleSlice(const Job &job, TargetMachine &machine,
                                                LLVMContext &context) {
  auto slice = std::make_unique<Module>("", context);
  slice->setTargetTriple(release::tripleArgument(Triple(job.settings.triple)));
  slice->setDataLayout(machine.createDataLayout());
  if (Error error = job.settings.wholeImage ? linkWholeImage(job, *slice) : linkPieces(job, *slice))
    return error;
  specializeGenericCode(job.settings, *slice);
  if (!job.settings.wholeImage) {
    addStructors(job.directives, *slice);
    callPrivateCopies(*slice);
    internalize(job.directives, *slice);
    passQueriesAsArguments(job, *slice);
  }
  defineRegionCalls(*slice);
  alignFixedLds(job, *slice);
  addFactsFromOtherSlices(job, *slice);
  if (job.settings.options.optLevel > 0 && slice->getModuleFlag(openmp::deviceModuleFlag) &&
      job.settings.selection().has(workarounds::Id::FunctionCopies))
    workarounds::copyVisibleFunctions(*slice);
  updatePublicTypeTestCalls(*slice, /*WholeProgramVisibilityEnabledInLTO=*/false);

  // Left to the back end, the kernels that run these would come too late to be given LDS.
  if (hasStructors(*slice) && machine.getTargetTriple().isAMDGPU() && !job.settings.emitBitcode)
    if (Error error = runPasses(*slice, &machine, "amdgpu-lower-ctor-dtor"))
      return error;
  return slice;
}

} // namespace offlink::device
