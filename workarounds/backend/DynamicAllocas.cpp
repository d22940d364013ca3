// For what is allocated on the stack at run time, the back end uses the stack pointer as the
// address. But without flat scratch instructions that register counts the bytes of a whole wave,
// and an address those of one lane. `llvm.stacksave` does divide by the wave's size, so it gives
// the address instead. With flat scratch the register counts a lane's bytes, and it is that
// division which is wrong: restoring the stack pointer rounds it down into the frame.
//
// An allocation whose size has become a constant usually needs none of this, and joins the frame.

#include "workarounds/backend/Repairs.h"

#include "common/abi/Processor.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

bool isIntrinsic(const Value &value, Intrinsic::ID id) {
  const auto *call = dyn_cast<IntrinsicInst>(&value);
  return call && call->getIntrinsicID() == id;
}

/// Whether the allocation may run again while its last object still lives.
bool mayPileUp(const AllocaInst &allocation, const DominatorTree &tree) {
  auto isEarlierSave = [&](const Value &value) {
    return isIntrinsic(value, Intrinsic::stacksave) && tree.dominates(&value, &allocation);
  };
  SetVector<const Instruction *> starts;
  starts.insert(allocation.getNextNode());
  for (size_t next = 0; next < starts.size(); ++next)
    for (const Instruction *at = starts[next]; at; at = at->getNextNode()) {
      if (at == &allocation || isEarlierSave(*at))
        return true;
      if (isIntrinsic(*at, Intrinsic::stackrestore) && isEarlierSave(*at->getOperand(0)))
        break;
      if (at->isTerminator())
        for (const BasicBlock *successor : successors(at))
          starts.insert(&successor->front());
    }
  return false;
}

void dropStackRestores(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (isIntrinsic(instruction, Intrinsic::stackrestore))
      instruction.eraseFromParent();
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (isIntrinsic(instruction, Intrinsic::stacksave) && instruction.use_empty())
      instruction.eraseFromParent();
}

/// Only moves the stack pointer.
void reserve(IRBuilder<> &builder, Value *bytes) {
  Value *room = builder.CreateAlloca(builder.getInt8Ty(), bytes);
  auto *type = FunctionType::get(builder.getVoidTy(), {room->getType()}, /*isVarArg=*/false);
  builder.CreateCall(InlineAsm::get(type, "", "v", /*hasSideEffects=*/true), room);
}

Value *bytesOf(IRBuilder<> &builder, AllocaInst &allocation) {
  const DataLayout &layout = allocation.getModule()->getDataLayout();
  return builder.CreateMul(
      builder.CreateZExtOrTrunc(allocation.getArraySize(), builder.getInt32Ty()),
      builder.getInt32(layout.getTypeAllocSize(allocation.getAllocatedType())));
}

void takeLanesAddress(AllocaInst &allocation) {
  IRBuilder<> builder(&allocation);
  uint32_t slack = allocation.getAlign().value() - 1;
  Value *start = builder.CreatePtrToInt(builder.CreateStackSave(), builder.getInt32Ty());
  reserve(builder, builder.CreateAdd(bytesOf(builder, allocation), builder.getInt32(slack)));
  Value *aligned = builder.CreateAnd(builder.CreateAdd(start, builder.getInt32(slack)), ~slack);
  for (User *user : make_early_inc_range(allocation.users()))
    if (cast<Instruction>(user)->isLifetimeStartOrEnd())
      cast<Instruction>(user)->eraseFromParent();
  allocation.replaceAllUsesWith(builder.CreateIntToPtr(aligned, allocation.getType()));
  allocation.eraseFromParent();
}

/// Every allocation adds a multiple of the wave's size, so once is enough.
void roundStackPointerUp(Function &function) {
  IRBuilder<> builder(&*function.getEntryBlock().getFirstInsertionPt());
  builder.CreateStackRestore(
      builder.CreateConstGEP1_32(builder.getInt8Ty(), builder.CreateStackSave(), 1));
}

bool hasFlatScratch(const Function &function) {
  return setsUpFlatScratch(function.getFnAttribute("target-cpu").getValueAsString()) ||
         function.getFnAttribute("target-features")
             .getValueAsString()
             .contains("+enable-flat-scratch");
}

bool repair(Function &function) {
  SmallVector<AllocaInst *> allocations;
  for (Instruction &instruction : instructions(function))
    if (auto *allocation = dyn_cast<AllocaInst>(&instruction);
        allocation && !allocation->isStaticAlloca())
      allocations.push_back(allocation);
  if (allocations.empty())
    return false;

  DominatorTree tree(function);
  BasicBlock &entry = function.getEntryBlock();
  for (AllocaInst *allocation : allocations)
    if (isa<ConstantInt>(allocation->getArraySize()) && !mayPileUp(*allocation, tree))
      allocation->moveBefore(entry, entry.begin());
  erase_if(allocations, std::mem_fn(&AllocaInst::isStaticAlloca));

  if (allocations.empty()) {
    dropStackRestores(function);
  } else if (hasFlatScratch(function)) {
    roundStackPointerUp(function);
    // LLVM 19, which has only constant sizes, puts the object behind the room that it makes.
    for (AllocaInst *allocation : allocations)
      if (IRBuilder<> builder(allocation->getNextNode());
          isa<ConstantInt>(allocation->getArraySize()))
        reserve(builder, bytesOf(builder, *allocation));
  } else {
    for (AllocaInst *allocation : allocations)
      takeLanesAddress(*allocation);
  }
  return true;
}

} // namespace

Outcome repairDynamicAllocas(Module &module) {
  bool changed = false;
  for (Function &function : module)
    changed |= repair(function);
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
