// Thread 0 may overwrite a value that a slower wave has yet to read, as in `++*counter`. So a
// barrier goes before each guard. OpenMPOpt later removes those that order nothing.

#include "workarounds/openmp-opt/Guards.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome addBarriersBefore(ArrayRef<Instruction *> guards) {
  for (Instruction *guard : guards) {
    // The barrier after the guard takes the same thread ID.
    Value *threadId = cast<ICmpInst>(guard->getOperand(0))->getOperand(0);
    auto barrier = find_if(threadId->users(), IsaPred<CallInst>);
    if (barrier != threadId->user_end())
      IRBuilder<>(guard).Insert(cast<CallInst>(*barrier)->clone());
  }
  return Outcome::appliedIf(!guards.empty());
}

} // namespace offlink::workarounds
