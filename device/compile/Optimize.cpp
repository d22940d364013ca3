#include "device/compile/Optimize.h"

#include "common/LlvmRelease.h"
#include "common/abi/Amdgpu.h"
#include "common/abi/OpenMP.h"
#include "common/ir/OpenMPKernel.h"
#include "device/compile/DeadScopes.h"
#include "device/compile/KernelFacts.h"
#include "device/compile/LdsLowering.h"
#include "device/compile/PassGate.h"
#include "device/compile/SmallHelpers.h"
#include "device/openmp/Barriers.h"
#include "device/openmp/Lean.h"
#include "device/openmp/LoopProgress.h"
#include "device/support/RunPasses.h"
#include "workarounds/Stages.h"
#include "workarounds/Table.h"
#include "workarounds/backend/EveryBackEnd.h"
#include "workarounds/openmp-opt/Repairs.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/LTO/LTOBackend.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// LLVM ends the process on a pipeline or plugin that it cannot load; the link reports that.
Error runLtoPipeline(const Job &job, TargetMachine &machine, Module &slice,
                     Transcript &transcript) {
  const CompileOptions &options = job.settings.options;
  lto::Config config;
  config.OptLevel = options.optLevel;
  config.OptPipeline = options.passPipeline;
  config.PTO.LoopVectorization = config.PTO.SLPVectorization = options.optLevel > 1;
  if (options.isFromPlugin)
    config.PTO.LoopUnrolling = config.PTO.LoopInterleaving = options.optLevel > 1;
  config.DisableVerify = true;
  PassGate gate(slice, job.settings.selection(), transcript);
  if (options.isFromPlugin)
    gate.resumeAfterClang();
  if (whyNotLean(job).empty())
    gate.skipIdleOpenMPOpt();
  release::optimizeForLto(config, options.passPlugins, machine, slice);
  return gate.checkHooks(job);
}

bool makesCalls(const Function &function) {
  return any_of(instructions(function), [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    return call && !call->isInlineAsm() && !isa<IntrinsicInst>(call);
  });
}

/// Where the stock pipeline lacks the attributor, two of its conclusions do harm.
SmallVector<std::pair<Function *, StringRef>>
findUnwantedAttributes(const TargetMachine &machine, Module &slice, bool mayBeLean) {
  SmallVector<std::pair<Function *, StringRef>> unwanted;
  const Processor *processor = Processor::find(machine.getTargetCPU());
  if (release::ltoRunsAttributor || !processor || !processor->hasUnifiedRegisters())
    return unwanted;
  for (Function &kernel : slice) {
    if (kernel.getCallingConv() != CallingConv::AMDGPU_KERNEL)
      continue;
    // All three work-item IDs arrive in v0, so dropping two frees no register. It pins the third
    // to v0 instead of a copy, which splits an aligned pair and costs 4% more VGPRs on average.
    SmallVector<StringRef> names;
    // That does not hold for a lean kernel, which would only have to mask the first.
    if (!mayBeLean || isGenericKernel(kernel))
      names.push_back("amdgpu-no-workitem-id-y");
    // The kernel would fill the file with VGPRs, although its callees may still spill to AGPRs.
    if (makesCalls(kernel))
      append_range(names, amdgpu::agprAttributes);
    for (StringRef name : names)
      if (!kernel.hasFnAttribute(name))
        unwanted.emplace_back(&kernel, name);
  }
  return unwanted;
}

Error inferUnusedInputs(const Job &job, TargetMachine &machine, Module &slice) {
  if (job.settings.selection().has(workarounds::Id::AddedInputs))
    workarounds::forgetUnusedInputs(slice);
  auto unwanted = findUnwantedAttributes(machine, slice, whyNotLean(job).empty());
  // The pipeline of a compile has the attributor in every release.
  if (job.settings.options.isFromPlugin)
    unwanted.clear();
  Error error =
      runPasses(slice, &machine,
                release::ltoInfersAddressSpaces ? "function(infer-address-spaces),amdgpu-attributor"
                                                : "amdgpu-attributor");
  for (auto [kernel, name] : unwanted)
    kernel->removeFnAttr(name);
  return error;
}

/// A kernel needs its hungriest function's VGPRs plus another's AGPRs. If each function keeps to
/// half of the file, the sum fits.
void splitRegisterFile(Module &slice) {
  for (Function &function : slice)
    for (StringRef name : amdgpu::agprAttributes)
      function.removeFnAttr(name);
}

} // namespace

StringRef whyNotLean(const Job &job) {
  const CompileOptions &options = job.settings.options;
  if (!options.makesKernelsLean)
    return "--offlink-no-lean-kernels";
  if (job.settings.wholeImage)
    return "a link of the whole image at once";
  if (!job.directives.knowsRuntime)
    return "the toolchain's OpenMP runtime";
  return options.optLevel == 0 ? "a link without optimisation" : "";
}

Expected<std::vector<KernelFacts>> optimizeSlice(const Job &job, TargetMachine &machine,
                                                 Module &slice, Transcript &transcript) {
  const CompileOptions &options = job.settings.options;
  if (all_of(slice, std::mem_fn(&Function::isDeclaration)) && !job.settings.wholeImage)
    return std::vector<KernelFacts>();
  workarounds::Selection selection = job.settings.selection();
  StringRef obstacleOfLink = whyNotLean(job);
  bool mayBeLean = obstacleOfLink.empty();
  std::vector<OpenMPNote> leanObstacles = {{.text = obstacleOfLink.str()}};
  if (slice.getModuleFlag(openmp::deviceModuleFlag)) {
    keepLoopProgressOnStack(slice);
    if (Error error = workarounds::repairBeforeOptimization(selection, slice))
      return error;
    append_range(transcript.openMPNotes, findSequentialRuntimeCalls(slice));
    if (mayBeLean)
      leanObstacles = prepareLeanKernels(slice);
  }
  if (mayBeLean && !needsOpenMPOpt(slice))
    if (Error error = inlineRuntime(machine, slice))
      return error;
  if (options.isFromPlugin && options.llvmArguments.empty())
    inlineSmallHelpersEarly(machine, slice);
  if (Error error = runLtoPipeline(job, machine, slice, transcript))
    return error;
  // -O0 removes nothing, and dead code would be given LDS.
  if (Error error = runPasses(slice, &machine, "elim-avail-extern,globaldce"))
    return error;
  if (mayBeLean)
    if (Error error = finishLeanKernels(machine, slice))
      return error;
  inlineBarriers(slice);
  dropDeadScopes(slice);
  std::vector<KernelFacts> kernels =
      describeKernels(job.directives, slice, transcript.openMPNotes, leanObstacles);
  if (!machine.getTargetTriple().isAMDGCN())
    return kernels;

  if (Error error = workarounds::repairAfterOptimization(selection, machine, slice))
    return error;
  if (Error error = lowerLds(job, machine, slice, kernels))
    return error;
  if (options.optLevel > 0)
    if (Error error = inferUnusedInputs(job, machine, slice))
      return error;
  if (job.directives.splitsRegisters)
    splitRegisterFile(slice);
  if (Error error = selection.apply(workarounds::lastRepairsOfIr(), slice).takeError())
    return error;
  return kernels;
}

} // namespace offlink::device
