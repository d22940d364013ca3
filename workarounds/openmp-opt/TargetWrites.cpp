// SPMDization puts no intrinsic into a guard, so every thread would repeat a target's own atomic or
// store.

#include "workarounds/openmp-opt/Repairs.h"

#include "workarounds/openmp-opt/Obstacles.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// An address may come as a pointer, or as the vector that describes a buffer.
bool isTargetWrite(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  return callee && callee->isTargetIntrinsic() && !callee->getName().contains("barrier") &&
         !call.onlyReadsMemory() && !call.onlyAccessesInaccessibleMemory() &&
         any_of(call.args(), [](const Value *argument) {
           return argument->getType()->isPointerTy() || argument->getType()->isVectorTy();
         });
}

} // namespace

Outcome obstructTargetWrites(Module &slice, Obstacles &obstacles) {
  SmallVector<CallBase *> writes = findUsersCalls(slice, isTargetWrite);
  if (!writes.empty())
    obstacles.obstruct(writes, /*mayFork=*/false);
  return Outcome::appliedIf(!writes.empty());
}

} // namespace offlink::workarounds
