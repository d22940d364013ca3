// For `copyprivate`, one thread shows the addresses of its variables to the rest of its team. Clang
// leaves them on its stack, which no other thread can reach.

#include "workarounds/clang/Repairs.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Calls.h"
#include "workarounds/clang/Globalize.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome globalizeCopiedVariables(Module &input) {
  SetVector<Value *> variables;
  for (CallInst *call : findCallsOf(input, openmp::copyPrivate)) {
    if (call->arg_size() <= openmp::copyPrivateList)
      continue;
    const Value *list = getUnderlyingObject(call->getArgOperand(openmp::copyPrivateList));
    for (Instruction &instruction : instructions(*call->getCaller()))
      if (auto *store = dyn_cast<StoreInst>(&instruction);
          store && getUnderlyingObject(store->getPointerOperand()) == list)
        if (auto *local = dyn_cast<AllocaInst>(getUnderlyingObject(store->getValueOperand())))
          variables.insert(local);
  }
  Flattener flattener;
  return globalize(variables.getArrayRef(), input, flattener);
}

} // namespace offlink::workarounds
