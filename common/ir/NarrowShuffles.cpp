#include "common/ir/NarrowShuffles.h"

#include "common/abi/OpenMP.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace offlink {

bool narrowShuffledStores(Module &input) {
  Function *shuffle = input.getFunction(openmp::shuffleWord);
  if (!shuffle)
    return false;
  bool changed = false;
  for (User *call : shuffle->users()) {
    auto *widened = isa<CallInst>(call) ? dyn_cast<SExtInst>(call->getOperand(0)) : nullptr;
    auto *store = widened && call->hasOneUse() ? dyn_cast<StoreInst>(call->user_back()) : nullptr;
    if (!store || !store->getFunction()->getName().starts_with(openmp::shuffleHelperPrefix))
      continue;
    store->setOperand(0, IRBuilder<>(store).CreateTrunc(call, widened->getSrcTy()));
    store->setAlignment(Align(1));
    changed = true;
  }
  return changed;
}

} // namespace offlink
