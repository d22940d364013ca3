#include "device/compile/Optimize.h"

#include "common/LlvmRelease.h"
#include "common/abi/Amdgpu.h"
#include "common/abi/OpenMP.h"
#include "device/compile/ByValue.h"
#include "device/compile/DeadScopes.h"
#include "device/compile/KernelFacts.h"
#include "device/compile/LdsLowering.h"
#include "device/compile/PassGate.h"
#include "device/index/OpenMPKernel.h"
#include "device/openmp/Barriers.h"
#include "device/openmp/Deglobalize.h"
#include "device/openmp/Lean.h"
#include "device/openmp/OpenMPRepairs.h"
#include "device/support/RunPasses.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/LTO/LTOBackend.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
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
  config.DisableVerify = true;
  PassGate gate(slice, transcript);
  if (options.isUnoptimized)
    gate.resumeAfterClang();
  if (whyNotLean(job).empty())
    gate.skipIdleOpenMPOpt();
  release::optimizeForLto(config, options.passPlugins, machine, slice);
  return gate.checkHooks(job);
}

/// OpenMPOpt adds uses of the thread's ID to functions that were found to need none.
void forgetUnusedInputs(Module &slice) {
  for (Function &function : slice) {
    if (function.isDeclaration())
      continue;
    for (Attribute attribute : function.getAttributes().getFnAttrs())
      if (attribute.isStringAttribute() &&
          attribute.getKindAsString().starts_with(amdgpu::unusedInputPrefix))
        function.removeFnAttr(attribute.getKindAsString());
  }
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
  if (slice.getModuleFlag(openmp::moduleFlag))
    forgetUnusedInputs(slice);
  auto unwanted = findUnwantedAttributes(machine, slice, whyNotLean(job).empty());
  // The pipeline of a compile has the attributor in every release.
  if (job.settings.options.isUnoptimized)
    unwanted.clear();
  Error error =
      runPasses(slice, &machine,
                release::ltoInfersAddressSpaces ? "function(infer-address-spaces),amdgpu-attributor"
                                                : "amdgpu-attributor");
  for (auto [kernel, name] : unwanted)
    kernel->removeFnAttr(name);
  return error;
}

/// A scalar load ignores the two lowest bits of its address. Programs do read packed members
/// through plain pointers, which works on a host, so a variable's own alignment counts for more
/// than a load's.
void distrustLoadAlignments(Module &slice) {
  constexpr Align word = Align::Constant<4>();
  for (Function &function : slice)
    for (Instruction &instruction : instructions(function)) {
      auto *load = dyn_cast<LoadInst>(&instruction);
      if (!load || load->isAtomic() || load->getAlign() < word)
        continue;
      int64_t offset = 0;
      const auto *variable = dyn_cast<GlobalVariable>(GetPointerBaseWithConstantOffset(
          load->getPointerOperand(), offset, slice.getDataLayout()));
      if (variable && variable->getAlign() &&
          variable->getAddressSpace() != AMDGPUAS::LOCAL_ADDRESS)
        if (Align known = commonAlignment(*variable->getAlign(), offset); known < word)
          load->setAlignment(known);
    }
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
  StringRef obstacleOfLink = whyNotLean(job);
  bool mayBeLean = obstacleOfLink.empty();
  std::vector<OpenMPNote> leanObstacles = {{.text = obstacleOfLink.str()}};
  if (slice.getModuleFlag(openmp::deviceModuleFlag)) {
    dropFalseNoRecurse(slice);
    dropImpossibleThreadLimits(slice);
    startRuntimeForConstructors(slice);
    keepLoopProgressOnStack(slice);
    moveUnsharedToStack(slice);
    append_range(transcript.openMPNotes, findSequentialRuntimeCalls(slice));
    if (machine.getTargetTriple().isAMDGCN())
      repairByValueArguments(slice);
    if (mayBeLean)
      leanObstacles = prepareLeanKernels(slice);
  }
  if (mayBeLean && !needsOpenMPOpt(slice))
    if (Error error = inlineRuntime(machine, slice))
      return error;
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

  if (slice.getModuleFlag(openmp::deviceModuleFlag)) {
    giveGenericKernelsAWave(machine, slice);
    relaxLdsAlignments(slice);
  }
  distrustLoadAlignments(slice);
  if (Error error = lowerLds(job.directives, machine, slice, kernels))
    return error;
  if (options.optLevel > 0)
    if (Error error = inferUnusedInputs(job, machine, slice))
      return error;
  if (job.directives.splitsRegisters)
    splitRegisterFile(slice);
  return kernels;
}

} // namespace offlink::device
