#include "device/prepare/Sections.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace offlink::device {
namespace {

bool hasSideEntry(const Section &section) {
  return any_of(drop_begin(section.blocks), [&](BasicBlock *block) {
    return !all_of(predecessors(block),
                   [&](BasicBlock *before) { return section.blocks.contains(before); });
  });
}

/// For a section that shares blocks with another. Values go through the stack first, so that
/// either version can give them.
Section copySection(const Section &original) {
  SmallVector<Instruction *> crossing;
  SmallVector<PHINode *> joins;
  for (BasicBlock *block : original.blocks)
    for (Instruction &value : *block) {
      if (value.isUsedOutsideOfBlock(block) || any_of(value.users(), IsaPred<PHINode>))
        crossing.push_back(&value);
      if (auto *join = dyn_cast<PHINode>(&value))
        joins.push_back(join);
    }
  for (Instruction *value : crossing)
    DemoteRegToStack(*value);
  for (PHINode *join : joins)
    DemotePHIToStack(join);

  Section copy;
  ValueToValueMapTy copies;
  for (BasicBlock *block : original.blocks) {
    BasicBlock *own = CloneBasicBlock(block, copies, "", block->getParent());
    copies[block] = own;
    copy.blocks.insert(own);
    if (is_contained(original.ends, block))
      copy.ends.push_back(own);
  }
  remapInstructionsInBlocks(copy.blocks.getArrayRef(), copies);
  return copy;
}

/// The loop has put a join between some values and their uses.
void repairDominance(Function &function) {
  DominatorTree tree(function);
  SmallVector<Instruction *> stranded;
  for (Instruction &value : instructions(function))
    if (any_of(value.uses(), [&](const Use &use) { return !tree.dominates(&value, use); }))
      stranded.push_back(&value);
  for (Instruction *value : stranded)
    DemoteRegToStack(*value);
}

} // namespace

void closeSideEntries(Section &section) {
  if (hasSideEntry(section))
    section = copySection(section);
}

void resumeAfterLoop(const Section &section, SectionLoop loop, BasicBlock &otherwise) {
  Function &function = *loop.exit->getParent();
  IRBuilder<> builder(&*function.getEntryBlock().getFirstInsertionPt());
  Value *exitNumber = builder.CreateAlloca(builder.getInt32Ty());
  builder.SetInsertPoint(loop.before->getTerminator());
  builder.CreateStore(builder.getInt32(0), exitNumber);
  builder.SetInsertPoint(loop.exit);
  SwitchInst *resume =
      builder.CreateSwitch(builder.CreateLoad(builder.getInt32Ty(), exitNumber), &otherwise);
  for (auto [number, end] : enumerate(section.ends)) {
    resume->addCase(builder.getInt32(number + 1), end->getSingleSuccessor());
    IRBuilder<>(end->getTerminator()).CreateStore(builder.getInt32(number + 1), exitNumber);
    end->getTerminator()->setSuccessor(0, loop.latch);
  }
  repairDominance(function);
}

} // namespace offlink::device
