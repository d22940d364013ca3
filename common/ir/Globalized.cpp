#include "common/ir/Globalized.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Calls.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace offlink {

SmallVector<CallInst *> findGlobalized(const Module &module) {
  SmallVector<CallInst *> allocations = findCallsOf(module, openmp::allocateShared);
  erase_if(allocations, [](const CallInst *call) { return call->arg_size() != 1; });
  return allocations;
}

SmallVector<Instruction *> releasesOf(CallInst &allocation) {
  SmallVector<Instruction *> releases;
  for (User *user : allocation.users())
    if (isCallOf(*user, openmp::freeShared))
      releases.push_back(cast<Instruction>(user));
  return releases;
}

void resize(CallInst &allocation, Value &bytes) {
  allocation.setArgOperand(0, &bytes);
  for (Instruction *release : releasesOf(allocation))
    release->setOperand(1, &bytes);
}

void moveToStack(CallInst &allocation) {
  uint64_t bytes = cast<ConstantInt>(allocation.getArgOperand(0))->getZExtValue();
  IRBuilder<> builder(&*allocation.getFunction()->getEntryBlock().getFirstInsertionPt());
  AllocaInst *local = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes));
  local->setAlignment(allocation.getRetAlign().value_or(Align(openmp::heapAlignment)));
  for (Instruction *release : releasesOf(allocation)) {
    IRBuilder<>(release).CreateLifetimeEnd(local);
    release->eraseFromParent();
  }
  builder.SetInsertPoint(&allocation);
  builder.CreateLifetimeStart(local);
  allocation.replaceAllUsesWith(builder.CreateAddrSpaceCast(local, allocation.getType()));
  allocation.eraseFromParent();
}

} // namespace offlink
