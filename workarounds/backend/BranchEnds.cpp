// Where two nested branches end together, the back end restores the active lanes only once. The
// register allocator may then reload a value between those ends, for the inner branch's lanes
// alone.

#include "common/LlvmRelease.h"
#include "common/abi/OpenMP.h"
#include "workarounds/backend/EveryBackEnd.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace offlink::workarounds {

bool needsSeparateBranchEnds(const Module &module) {
  // No probe can show that an allocator never does so. On 19 it has not been seen to, so there HIP
  // kernels keep clang's code.
  return release::major > 19 || module.getModuleFlag(openmp::deviceModuleFlag);
}

} // namespace offlink::workarounds
