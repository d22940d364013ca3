// A lane that waits for a guard stalls its wave, and so the lane of that wave which holds the
// guard. So the waiting moves out of the library, into a loop that the whole wave goes round:
//
//   do {
//     answer = acquire(guard);
//     if (answer != 0 && answer != heldByOwnWave) { initialise; release(guard); }
//   } while (any lane's answer was heldByOwnWave);
//
// Each lane then goes on where it would have gone before.
#include "device/index/StaticGuards.h"
#include "common/abi/Guard.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace offlink::device {
namespace {

constexpr StringLiteral doneMark = "offlink-guard";

/// The code that the lane which has won a guard runs. Its first block is its entry.
struct Initialiser {
  SetVector<BasicBlock *> blocks;
  /// The blocks that end with the guard's release.
  SmallVector<BasicBlock *> ends;
};

/// The optimiser may have merged the releases of several guards into one call.
bool mayRelease(const Instruction &instruction, const Value *guardVariable) {
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (!call || call->getCalledOperand()->getName() != guard::release)
    return false;
  SmallVector<const Value *> released;
  getUnderlyingObjects(call->getArgOperand(0), released);
  return !isa<GlobalValue>(guardVariable) || any_of(released, [&](const Value *object) {
    return object == guardVariable || !isa<GlobalValue>(object);
  });
}

Initialiser findInitialiser(BasicBlock &entry, const Value *guardVariable) {
  Initialiser found;
  found.blocks.insert(&entry);
  for (size_t next = 0; next < found.blocks.size(); ++next) {
    BasicBlock *block = found.blocks[next];
    auto release =
        find_if(*block, [&](const Instruction &each) { return mayRelease(each, guardVariable); });
    if (release == block->end()) {
      found.blocks.insert(succ_begin(block), succ_end(block));
      continue;
    }
    block->splitBasicBlock(release->getNextNode());
    found.ends.push_back(block);
  }
  return found;
}

bool hasSideEntry(const Initialiser &initialiser) {
  return any_of(drop_begin(initialiser.blocks), [&](BasicBlock *block) {
    return !all_of(predecessors(block),
                   [&](BasicBlock *before) { return initialiser.blocks.contains(before); });
  });
}

/// For an initialiser that shares blocks with another. Values go through the stack first, so that
/// either version can give them.
Initialiser copyInitialiser(const Initialiser &original) {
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

  Initialiser copy;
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

Value *isHeldByOwnWave(IRBuilder<> &builder, CallInst &acquire) {
  return builder.CreateICmpEQ(&acquire,
                              ConstantInt::getSigned(acquire.getType(), guard::heldByOwnWave));
}

/// Where the initialiser cannot be told apart, a lane would take that answer for a yes.
void trapIfHeld(CallInst &acquire) {
  IRBuilder<> builder(acquire.getNextNode());
  Value *isHeld = isHeldByOwnWave(builder, acquire);
  IRBuilder<>(SplitBlockAndInsertIfThen(isHeld, builder.GetInsertPoint(), /*Unreachable=*/true))
      .CreateIntrinsic(Intrinsic::trap, {}, ArrayRef<Value *>());
}

void addRetryLoop(CallInst &acquire) {
  auto *test = acquire.hasOneUse() ? dyn_cast<ICmpInst>(acquire.user_back()) : nullptr;
  Instruction *branch = acquire.getParent()->getTerminator();
  if (!test || !test->isEquality() || !test->hasOneUse() || test->user_back() != branch)
    return trapIfHeld(acquire);
  bool winnerIsFirst = test->getPredicate() == ICmpInst::ICMP_NE;
  BasicBlock *ask = acquire.getParent()->splitBasicBlock(&acquire);
  // What both outcomes share may have been hoisted to here, and must not be repeated.
  for (Instruction &shared : make_early_inc_range(*ask))
    if (!is_contained({cast<Instruction>(&acquire), cast<Instruction>(test), branch}, &shared))
      shared.moveBefore(*ask->getSinglePredecessor(),
                        ask->getSinglePredecessor()->getTerminator()->getIterator());
  BasicBlock *won = SplitEdge(ask, branch->getSuccessor(!winnerIsFirst)),
             *lost = SplitEdge(ask, branch->getSuccessor(winnerIsFirst));
  Initialiser initialiser = findInitialiser(*won, getUnderlyingObject(acquire.getArgOperand(0)));
  if (initialiser.blocks.contains(ask))
    return trapIfHeld(acquire);
  if (hasSideEntry(initialiser))
    initialiser = copyInitialiser(initialiser);

  Function &function = *acquire.getFunction();
  IRBuilder<> builder(&*function.getEntryBlock().getFirstInsertionPt());
  Value *exitNumber = builder.CreateAlloca(builder.getInt32Ty());
  builder.SetInsertPoint(ask->getSinglePredecessor()->getTerminator());
  builder.CreateStore(builder.getInt32(0), exitNumber);
  BasicBlock *latch = BasicBlock::Create(function.getContext(), "", &function),
             *exit = BasicBlock::Create(function.getContext(), "", &function);
  builder.SetInsertPoint(branch);
  Value *mustRetry = isHeldByOwnWave(builder, acquire);
  builder.CreateCondBr(builder.CreateOr(builder.CreateIsNull(&acquire), mustRetry), latch,
                       initialiser.blocks.front());
  branch->eraseFromParent();
  builder.SetInsertPoint(latch);
  Value *retrying =
      builder.CreateIntrinsic(builder.getInt64Ty(), Intrinsic::amdgcn_ballot, {mustRetry});
  builder.CreateCondBr(builder.CreateIsNull(retrying), exit, ask);
  builder.SetInsertPoint(exit);
  SwitchInst *resume =
      builder.CreateSwitch(builder.CreateLoad(builder.getInt32Ty(), exitNumber), lost);
  for (auto [number, end] : enumerate(initialiser.ends)) {
    resume->addCase(builder.getInt32(number + 1), end->getSingleSuccessor());
    IRBuilder<>(end->getTerminator()).CreateStore(builder.getInt32(number + 1), exitNumber);
    end->getTerminator()->setSuccessor(0, latch);
  }
  repairDominance(function);
}

} // namespace

void retryGuardsAsWave(Module &input) {
  Function *acquire = input.getFunction(guard::acquire);
  if (!acquire || !acquire->isDeclaration())
    return;
  // Copying an initialiser may add calls.
  auto isLeft = [&](const User *user) {
    const auto *call = dyn_cast<CallInst>(user);
    return call && call->getCalledOperand() == acquire && call->arg_size() == 1 &&
           call->getType()->isIntegerTy(32) && !call->hasFnAttr(doneMark);
  };
  while (any_of(acquire->users(), isLeft))
    for (User *user : to_vector(acquire->users())) {
      if (!isLeft(user))
        continue;
      auto &call = *cast<CallInst>(user);
      call.addFnAttr(Attribute::get(input.getContext(), doneMark));
      addRetryLoop(call);
    }
}

} // namespace offlink::device
