// A lane that waits for a lock stalls its wave, and so the lane of that wave which holds the
// lock. So the waiting moves out of the library, into a loop that the whole wave goes round:
//
//   do {
//     answer = acquire(lock);
//     if (answer != 0 && answer != heldByOwnWave) { initialise; release(lock); }
//   } while (any lane's answer was heldByOwnWave);
//
// Each lane then goes on where it would have gone before.
#include "device/prepare/LocalStatics.h"
#include "common/abi/LocalStatic.h"
#include "common/ir/Calls.h"
#include "device/prepare/Sections.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace offlink::device {
namespace {

constexpr StringLiteral doneMark = "offlink-static";

/// The optimiser may have merged the releases of several locks into one call.
bool mayRelease(const Instruction &instruction, const Value *lockVariable) {
  if (!isCallOf(instruction, local_static::release))
    return false;
  SmallVector<const Value *> released;
  getUnderlyingObjects(instruction.getOperand(0), released);
  return !isa<GlobalValue>(lockVariable) || any_of(released, [&](const Value *object) {
    return object == lockVariable || !isa<GlobalValue>(object);
  });
}

/// The code that the lane which has won the lock runs.
Section findInitialiser(BasicBlock &entry, const Value *lockVariable) {
  Section found;
  found.blocks.insert(&entry);
  for (size_t next = 0; next < found.blocks.size(); ++next) {
    BasicBlock *block = found.blocks[next];
    auto release =
        find_if(*block, [&](const Instruction &each) { return mayRelease(each, lockVariable); });
    if (release == block->end()) {
      found.blocks.insert(succ_begin(block), succ_end(block));
      continue;
    }
    block->splitBasicBlock(release->getNextNode());
    found.ends.push_back(block);
  }
  return found;
}

Value *isHeldByOwnWave(IRBuilder<> &builder, CallInst &acquire) {
  return builder.CreateICmpEQ(
      &acquire, ConstantInt::getSigned(acquire.getType(), local_static::heldByOwnWave));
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
  Section initialiser = findInitialiser(*won, getUnderlyingObject(acquire.getArgOperand(0)));
  if (initialiser.blocks.contains(ask))
    return trapIfHeld(acquire);
  closeSideEntries(initialiser);

  Function &function = *acquire.getFunction();
  BasicBlock *latch = BasicBlock::Create(function.getContext(), "", &function),
             *exit = BasicBlock::Create(function.getContext(), "", &function);
  BasicBlock *before = ask->getSinglePredecessor();
  IRBuilder<> builder(branch);
  Value *mustRetry = isHeldByOwnWave(builder, acquire);
  builder.CreateCondBr(builder.CreateOr(builder.CreateIsNull(&acquire), mustRetry), latch,
                       initialiser.blocks.front());
  branch->eraseFromParent();
  builder.SetInsertPoint(latch);
  Value *retrying =
      builder.CreateIntrinsic(builder.getInt64Ty(), Intrinsic::amdgcn_ballot, {mustRetry});
  builder.CreateCondBr(builder.CreateIsNull(retrying), exit, ask);
  resumeAfterLoop(initialiser, {before, latch, exit}, *lost);
}

} // namespace

void initializeStaticsAsWave(Module &input) {
  Function *acquire = input.getFunction(local_static::acquire);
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
