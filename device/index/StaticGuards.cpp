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
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// The releases that end the initialiser which starts at `start`.
SmallVector<Instruction *> findReleases(BasicBlock &start, const Value *guardVariable) {
  SmallVector<Instruction *> releases;
  SetVector<BasicBlock *> blocks;
  blocks.insert(&start);
  for (size_t next = 0; next < blocks.size(); ++next) {
    auto release = find_if(*blocks[next], [&](const Instruction &instruction) {
      const auto *call = dyn_cast<CallInst>(&instruction);
      return call && call->getCalledOperand()->getName() == guard::release &&
             (!isa<Constant>(guardVariable) ||
              call->getArgOperand(0)->stripPointerCasts() == guardVariable);
    });
    if (release != blocks[next]->end())
      releases.push_back(&*release);
    else
      blocks.insert(succ_begin(blocks[next]), succ_end(blocks[next]));
  }
  return releases;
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
  SmallVector<Instruction *> releases =
      findReleases(*won, acquire.getArgOperand(0)->stripPointerCasts());

  Function &function = *acquire.getFunction();
  IRBuilder<> builder(&*function.getEntryBlock().getFirstInsertionPt());
  Value *exitNumber = builder.CreateAlloca(builder.getInt32Ty());
  builder.SetInsertPoint(ask->getSinglePredecessor()->getTerminator());
  builder.CreateStore(builder.getInt32(0), exitNumber);
  BasicBlock *latch = BasicBlock::Create(function.getContext(), "", &function),
             *exit = BasicBlock::Create(function.getContext(), "", &function);
  builder.SetInsertPoint(branch);
  Value *mustRetry = isHeldByOwnWave(builder, acquire);
  builder.CreateCondBr(builder.CreateOr(builder.CreateIsNull(&acquire), mustRetry), latch, won);
  branch->eraseFromParent();
  builder.SetInsertPoint(latch);
  Value *retrying =
      builder.CreateIntrinsic(builder.getInt64Ty(), Intrinsic::amdgcn_ballot, {mustRetry});
  builder.CreateCondBr(builder.CreateIsNull(retrying), exit, ask);
  builder.SetInsertPoint(exit);
  SwitchInst *resume =
      builder.CreateSwitch(builder.CreateLoad(builder.getInt32Ty(), exitNumber), lost);
  for (auto [number, release] : enumerate(releases)) {
    BasicBlock *end = release->getParent();
    resume->addCase(builder.getInt32(number + 1), end->splitBasicBlock(release->getNextNode()));
    IRBuilder<>(end->getTerminator()).CreateStore(builder.getInt32(number + 1), exitNumber);
    end->getTerminator()->setSuccessor(0, latch);
  }
  repairDominance(function);
}

} // namespace

void retryGuardsAsWave(Module &input) {
  if (Function *acquire = input.getFunction(guard::acquire); acquire && acquire->isDeclaration())
    for (User *user : to_vector(acquire->users()))
      if (auto *call = dyn_cast<CallInst>(user); call && call->getCalledOperand() == acquire &&
                                                 call->arg_size() == 1 &&
                                                 call->getType()->isIntegerTy(32))
        addRetryLoop(*call);
}

} // namespace offlink::device
