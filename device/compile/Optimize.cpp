#include "device/compile/Optimize.h"

#include "common/LlvmRelease.h"
#include "device/compile/KernelFacts.h"
#include "device/compile/LdsLowering.h"

#include "llvm/IR/OptBisect.h"
#include "llvm/LTO/LTOBackend.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// Keeps the LTO pipeline from running the passes that must wait for, or would undo, the slicing.
class PassGate final : public OptPassGate {
public:
  PassGate(LLVMContext &context, Transcript &transcript)
      : context(context), transcript(transcript), next(context.getOptPassGate()) {
    context.setOptPassGate(*this);
  }
  PassGate(const PassGate &) = delete;
  PassGate &operator=(const PassGate &) = delete;
  ~PassGate() override {
    context.setOptPassGate(next);
    transcript.inOpenMPOpt = false;
  }

  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef pass, StringRef unit) OFFLINK_PASS_GATE_CONST override {
    // A pass goes by its class's name or by its pipeline name, depending on the release.
    static constexpr std::array<StringLiteral, 6> held = {
        "AMDGPULowerModuleLDSPass", "amdgpu-lower-module-lds", "AMDGPUAttributorPass",
        "amdgpu-attributor",        "InternalizePass",         "internalize"};
    transcript.inOpenMPOpt = pass.starts_with_insensitive("openmp");
    return !is_contained(held, pass) && (!next.isEnabled() || next.shouldRunPass(pass, unit));
  }

private:
  LLVMContext &context;
  Transcript &transcript;
  OptPassGate &next;
};

/// LLVM ends the process on a pipeline or plugin that it cannot load; the crash guard catches that.
void runLtoPipeline(const CompileOptions &options, TargetMachine &machine, Module &slice,
                    Transcript &transcript) {
  lto::Config config;
  config.OptLevel = options.optLevel;
  config.OptPipeline = options.passPipeline;
  config.PassPlugins = options.passPlugins;
  config.PTO.LoopVectorization = config.PTO.SLPVectorization = options.optLevel > 1;
  config.DisableVerify = true;
  PassGate gate(slice.getContext(), transcript);
  lto::opt(config, &machine, /*Task=*/0, slice, /*IsThinLTO=*/false, nullptr, nullptr, {});
}

/// OpenMPOpt adds uses of the thread's ID to functions that were found to need none.
void forgetUnusedInputs(Module &slice) {
  for (Function &function : slice) {
    if (function.isDeclaration())
      continue;
    for (Attribute attribute : function.getAttributes().getFnAttrs())
      if (attribute.isStringAttribute() && attribute.getKindAsString().starts_with("amdgpu-no-"))
        function.removeFnAttr(attribute.getKindAsString());
  }
}

Error inferUnusedInputs(TargetMachine &machine, Module &slice) {
  if (slice.getModuleFlag("openmp"))
    forgetUnusedInputs(slice);
  // Where all three work-item IDs arrive in v0, dropping two frees no register. It pins the third
  // to v0 instead of a copy, which splits an aligned pair and costs 4% more VGPRs on average.
  constexpr StringLiteral noSecondId = "amdgpu-no-workitem-id-y";
  SmallVector<Function *> keepingIds;
  if (!release::ltoRunsAttributor && machine.getMCSubtargetInfo()->checkFeatures("+gfx90a-insts"))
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
  runLtoPipeline(options, machine, slice, transcript);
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

Error runPasses(Module &module, TargetMachine *machine, StringRef pipeline) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder(machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager passes;
  if (Error error = builder.parsePassPipeline(passes, pipeline))
    return error;
  passes.run(module, modules);
  return Error::success();
}

} // namespace offlink::device
