#include "common/ir/Captures.h"

#include "common/abi/OpenMP.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace offlink {

bool isFork(StringRef name) {
  const auto *entry = openmp::EntryPoint::find(name);
  return entry && entry->is(openmp::EntryPoint::Forks);
}

SmallVector<Capture> findCaptures(Function &function) {
  DenseMap<const Value *, SmallVector<const Function *, 1>> regionsOfList;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction);
        call && call->getCalledFunction() && isFork(call->getCalledFunction()->getName()) &&
        call->arg_size() > openmp::forkCaptures)
      regionsOfList[call->getArgOperand(openmp::forkCaptures)->stripPointerCasts()].push_back(
          dyn_cast<Function>(call->getArgOperand(openmp::forkRegion)));

  SmallVector<Capture> captures;
  const DataLayout &layout = function.getParent()->getDataLayout();
  for (Instruction &instruction : instructions(function)) {
    auto *store = dyn_cast<StoreInst>(&instruction);
    if (!store || !store->getValueOperand()->getType()->isPointerTy())
      continue;
    int64_t offset = 0;
    Value *list = GetPointerBaseWithConstantOffset(store->getPointerOperand(), offset, layout);
    uint64_t number = openmp::firstCapturedParameter + offset / layout.getPointerSize();
    for (const Function *region : regionsOfList.lookup(list))
      captures.push_back(
          {store, region && number < region->arg_size() ? region->getArg(number) : nullptr});
  }
  return captures;
}

} // namespace offlink
