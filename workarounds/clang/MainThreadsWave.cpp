// A generic kernel's main thread takes a wave of its own. The host adds that to the threads that it
// launches, but not to the limit that clang has set, so the workers would lose a wave.

#include "workarounds/clang/Repairs.h"

#include "common/abi/Amdgpu.h"
#include "common/ir/OpenMPKernel.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/ConstantFold.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// The optimiser has handed the kernels' old limits down to their callees. The back end would take
/// the main thread's number for less than it is.
void raiseCalleesLimits(Module &slice, uint64_t threads) {
  for (Function &function : slice) {
    StringRef range = function.getFnAttribute(amdgpu::workGroupSizeAttribute).getValueAsString();
    if (uint64_t limit = 0; function.getCallingConv() != CallingConv::AMDGPU_KERNEL &&
                            to_integer(range.split(',').second, limit))
      function.addFnAttr(amdgpu::workGroupSizeAttribute,
                         "1," + std::to_string(std::max(limit, threads)));
  }
}

} // namespace

Outcome giveGenericKernelsAWave(const TargetMachine &machine, Module &slice) {
  uint64_t mostThreads = 0;
  for (Function &kernel : slice) {
    if (!isGenericKernel(kernel))
      continue;
    int wave = machine.getSubtargetImpl(kernel)->checkFeatures("+wavefrontsize32") ? 32 : 64;
    GlobalVariable &environment = *environmentOf(kernel);
    const std::array<unsigned, 2> field = {0, openmp::maxThreadsField};
    const auto *limit = dyn_cast_or_null<ConstantInt>(
        ConstantFoldExtractValueInstruction(environment.getInitializer(), field));
    if (!limit || limit->getSExtValue() <= 0)
      continue;
    uint64_t raised = std::min<uint64_t>(limit->getZExtValue() + wave, amdgpu::largestWorkGroup);
    environment.setInitializer(ConstantFoldInsertValueInstruction(
        environment.getInitializer(), ConstantInt::get(limit->getType(), raised), field));
    kernel.addFnAttr(amdgpu::workGroupSizeAttribute, "1," + std::to_string(raised));
    mostThreads = std::max(mostThreads, raised);
  }
  if (mostThreads)
    raiseCalleesLimits(slice, mostThreads);
  return Outcome::appliedIf(mostThreads != 0);
}

} // namespace offlink::workarounds
