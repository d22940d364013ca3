#include "device/compile/PassGate.h"

#include "common/Errors.h"
#include "common/abi/KernelName.h"
#include "common/ir/RuntimeMark.h"
#include "device/openmp/Lean.h"

using namespace llvm;

namespace offlink::device {
namespace {

enum class Purpose : uint8_t { Hold, ConfineModule, ConfineComponent };

struct Hook {
  /// The gate is told one or the other, depending on the release.
  StringLiteral className, pipelineName;
  Purpose purpose;
  /// Where the default pipeline has the pass: from this level on, and perhaps only for AMDGPU.
  unsigned lowestLevel;
  bool onlyAmdgpu;
  /// The LLVM flag that takes it out of the pipeline.
  StringLiteral flag;
};

constexpr unsigned never = UINT_MAX;
constexpr Hook hooks[] = {
    {"AMDGPULowerModuleLDSPass", "amdgpu-lower-module-lds", Purpose::Hold, 0, true,
     "amdgpu-enable-lower-module-lds"},
    {"AMDGPUAttributorPass", "amdgpu-attributor", Purpose::Hold,
     release::ltoRunsAttributor ? 1 : never, true, "amdgpu-attributor-enable"},
    {"InternalizePass", "internalize", Purpose::Hold, never, false, ""},
    {"OpenMPOptPass", "openmp-opt", Purpose::ConfineModule, 1, false, ""},
    {"OpenMPOptCGSCCPass", "openmp-opt-cgscc", Purpose::ConfineComponent, 2, false, ""},
};

bool isExpected(const Hook &hook, const Settings &settings, const Module &slice) {
  const CompileOptions &options = settings.options;
  auto isTheFlag = [&](StringRef argument) {
    return argument.ltrim('-').split('=').first == hook.flag;
  };
  // A pass over components of the call graph is not offered a slice whose code has all gone.
  return options.passPipeline.empty() && options.optLevel >= hook.lowestLevel &&
         (!hook.onlyAmdgpu || Triple(settings.triple).isAMDGCN()) &&
         (hook.flag.empty() || none_of(options.llvmArguments, isTheFlag)) &&
         !all_of(slice, std::mem_fn(&Function::isDeclaration));
}

} // namespace

PassGate::PassGate(Module &slice, workarounds::Selection selection, Transcript &transcript)
    : slice(slice), selection(std::move(selection)), transcript(transcript),
      next(slice.getContext().getOptPassGate()), usesRuntime(usesOpenMPRuntime(slice)) {
  slice.getContext().setOptPassGate(*this);
}

PassGate::~PassGate() {
  slice.getContext().setOptPassGate(next);
  transcript.inOpenMPOpt = false;
}

bool PassGate::shouldRunPass(StringRef pass, StringRef unit) OFFLINK_PASS_GATE_CONST {
  isBehindClang &= pass != "IPSCCPPass" && pass != "ipsccp";
  if (isBehindClang)
    return false;
  const Hook *hook = find_if(
      hooks, [&](const Hook &hook) { return pass == hook.className || pass == hook.pipelineName; });
  bool isHooked = hook != std::end(hooks);
  transcript.inOpenMPOpt = isHooked && hook->purpose != Purpose::Hold;
  if (isHooked)
    seen.set(hook - hooks);
  if (!transcript.inOpenMPOpt)
    confinement.reset();
  else if (usesRuntime && !confinement && (!skipsIdleOpenMPOpt || needsOpenMPOpt(slice)))
    confinement.emplace(slice, selection, hook->purpose == Purpose::ConfineModule);
  if (isHooked && !confinement)
    return false;
  return !next.isEnabled() || next.shouldRunPass(pass, unit);
}

Error PassGate::checkHooks(const Job &job) const {
  if (isBehindClang)
    return failure("this LLVM's pipeline lacks the pass ipsccp, at which offlink takes over");
  for (auto [row, hook] : enumerate(hooks))
    if (!seen[row] && isExpected(hook, job.settings, slice))
      return failure("this LLVM's pipeline lacks the pass " + hook.pipelineName +
                     ", which offlink hooks into");
  // The internalizer runs only on request, so it is judged by its effect.
  for (StringRef name : job.directives.defined)
    if (const GlobalValue *symbol = slice.getNamedValue(name); symbol && symbol->hasLocalLinkage())
      return failure("a pass made " + demangled(name) + " local, but the image must export it");
  return Error::success();
}

} // namespace offlink::device
