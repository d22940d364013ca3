// OpenMPOpt never puts memcpy and its like into a guard, so every wave repeats them at a time of
// its own. Here a plain store stands in for each, and the call follows it into the guard.

#include "workarounds/openmp-opt/Guards.h"

#include "common/ir/RuntimeMark.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// An operand that the guarded block itself computes reaches the other threads only after it.
bool canMoveTo(Instruction &copy, const Instruction &place) {
  DominatorTree tree(*copy.getFunction());
  return all_of(copy.operands(),
                [&](const Value *operand) { return tree.dominates(operand, &place); });
}

} // namespace

StandIns addStandInsForCopies(Module &slice) {
  StandIns standIns;
  for (Function &function : slice)
    for (Instruction &instruction : instructions(function))
      if (auto *copy = dyn_cast<MemIntrinsic>(&instruction);
          copy && !isMarkedAsRuntime(function) &&
          !isa<AllocaInst>(getUnderlyingObject(copy->getRawDest()))) {
        IRBuilder<> builder(copy);
        // A read ends the guard of earlier writes, which this copy may have to see.
        builder.CreateLoad(builder.getInt8Ty(), copy->getRawDest());
        standIns.emplace_back(copy, builder.CreateStore(builder.getInt8(0), copy->getRawDest()));
      }
  return standIns;
}

Outcome moveCopiesIntoGuards(const StandIns &standIns, ArrayRef<Instruction *> guards) {
  SmallPtrSet<const BasicBlock *, 8> guardedBlocks;
  for (const Instruction *guard : guards)
    guardedBlocks.insert(guard->getSuccessor(0));
  bool changed = false;
  for (const auto &[copyHandle, storeHandle] : standIns) {
    auto *copy = cast_or_null<Instruction>(copyHandle),
         *store = cast_or_null<Instruction>(storeHandle);
    if (copy && store && guardedBlocks.contains(store->getParent()) && canMoveTo(*copy, *store)) {
      copy->moveBefore(*store->getParent(), store->getIterator());
      changed = true;
    }
    if (store)
      store->eraseFromParent();
  }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
