// A reduction's helper moves an array or structure between lanes in pieces. Clang stores 32 bits
// even for a piece of one or two bytes, past the end of its copy, and the optimiser then drops the
// reduction.

#include "workarounds/clang/Repairs.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Calls.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome narrowShuffledStores(Module &input) {
  bool changed = false;
  for (CallInst *call : findCallsOf(input, openmp::shuffleWord)) {
    auto *widened = dyn_cast<SExtInst>(call->getOperand(0));
    auto *store = widened && call->hasOneUse() ? dyn_cast<StoreInst>(call->user_back()) : nullptr;
    if (!store || !store->getFunction()->getName().starts_with(openmp::shuffleHelperPrefix))
      continue;
    store->setOperand(0, IRBuilder<>(store).CreateTrunc(call, widened->getSrcTy()));
    store->setAlignment(Align(1));
    changed = true;
  }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
