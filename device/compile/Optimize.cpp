#include "device/compile/Optimize.h"

#include "common/LlvmRelease.h"
#include "common/abi/Amdgpu.h"
#include "common/abi/OpenMP.h"
#include "device/compile/KernelFacts.h"
#include "device/compile/LdsLowering.h"
#include "device/compile/PassGate.h"
#include "device/support/RunPasses.h"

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
  config.PassPlugins = options.passPlugins;
  config.PTO.LoopVectorization = config.PTO.SLPVectorization = options.optLevel > 1;
  config.DisableVerify = true;
  PassGate gate(slice.getContext(), transcript);
  lto::opt(config, &machine, /*Task=*/0, slice, /*IsThinLTO=*/false, nullptr, nullptr, {});
  return gate.checkHooks(job, slice);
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

Error inferUnusedInputs(TargetMachine &machine, Module &slice) {
  if (slice.getModuleFlag(openmp::moduleFlag))
    forgetUnusedInputs(slice);
  // Where all three work-item IDs arrive in v0, dropping two frees no register. It pins the third
  // to v0 instead of a copy, which splits an aligned pair and costs 4% more VGPRs on average.
  constexpr StringLiteral noSecondId = "amdgpu-no-workitem-id-y";
  SmallVector<Function *> keepingIds;
  const Processor *processor = Processor::find(machine.getTargetCPU());
  if (!release::ltoRunsAttributor && processor && processor->hasUnifiedRegisters())
    for (Function &function : slice)
      if (function.getCallingConv() == CallingConv::AMDGPU_KERNEL &&
          !function.hasFnAttribute(noSecondId))
        keepingIds.push_back(&function);
  Error error =
      runPasses(slice, &machine,
                release::ltoInfersAddressSpaces ? "function(infer-address-spaces),amdgpu-attributor"
                                                : "amdgpu-attributor");
  for (Function *kernel : keepingIds)
    kernel->removeFnAttr(noSecondId);
  return error;
}

} // namespace

Expected<std::vector<KernelFacts>> optimizeSlice(const Job &job, TargetMachine &machine,
                                                 Module &slice, Transcript &transcript) {
  const CompileOptions &options = job.settings.options;
  if (all_of(slice, std::mem_fn(&Function::isDeclaration)) && !job.settings.wholeImage)
    return std::vector<KernelFacts>();
  if (Error error = runLtoPipeline(job, machine, slice, transcript))
    return error;
  // -O0 removes nothing, and dead code would be given LDS.
  if (Error error = runPasses(slice, &machine, "elim-avail-extern,globaldce"))
    return error;
  std::vector<KernelFacts> kernels = describeKernels(job.directives, slice, transcript.openMPNotes);
  if (!machine.getTargetTriple().isAMDGCN())
    return kernels;

  if (Error error = lowerLds(job.directives, machine, slice, kernels))
    return error;
  if (options.optLevel == 0)
    return kernels;
  if (Error error = inferUnusedInputs(machine, slice))
    return error;
  return kernels;
}

} // namespace offlink::device
