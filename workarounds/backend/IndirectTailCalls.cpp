// The back end fails on a tail call through a uniform pointer that has been loaded into VGPRs.

#include "workarounds/backend/Repairs.h"

#include "common/LlvmRelease.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome withdrawIndirectTailCalls(Module &slice) {
  if (release::hasIndirectTailCalls)
    return {};
  bool changed = false;
  for (Function &function : slice)
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction);
          call && call->isIndirectCall() && !call->isMustTailCall()) {
        call->setTailCall(false);
        changed = true;
      }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
