// In an SPMDized kernel all threads run the sequential part, each with its own copy of the local
// variables. OpenMPOpt lets only thread 0 make a store, unless it can prove that the store goes to
// such a variable. That leaves three faults:
//
// - Thread 0 may overwrite a value that a slower wave has yet to read, as in `++*counter`. So a
//   barrier goes before each guard; OpenMPOpt later removes those that order nothing.
// - Where the proof fails although it does, the other threads keep a stale copy. So they are given
//   each such store too, behind a test of its address at run time.
// - memcpy and its like are never guarded, so every wave repeats them at a time of its own. So a
//   plain store stands in for each, and the call follows it into the guard.

#include "device/openmp/SpmdGuards.h"

#include "common/abi/OpenMP.h"
#include "device/index/OpenMPKernel.h"
#include "device/openmp/Confinement.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// The branch that sends only thread 0 into a guarded block, if the call is for one.
BranchInst *guardOf(User &threadId) {
  for (User *user : threadId.users())
    if (auto *test = dyn_cast<ICmpInst>(user);
        test && test->getPredicate() == ICmpInst::ICMP_EQ && test->hasOneUse())
      return dyn_cast<BranchInst>(test->user_back());
  return nullptr;
}

/// One that is still a call after OpenMPOpt is not on the stack. Any other allocator may hand out
/// parts of a local array.
bool isGlobalized(const Value *object) {
  const auto *call = dyn_cast<CallBase>(object);
  return call && call->getCalledOperand()->getName() == openmp::allocateShared;
}

/// NVPTX gives its stack the same number.
bool isPrivate(const Value *address) {
  return address->getType()->getPointerAddressSpace() == AMDGPUAS::PRIVATE_ADDRESS;
}

bool mayBePrivate(const Value *address) {
  if (isPrivate(address))
    return true;
  SmallVector<const Value *> objects;
  getUnderlyingObjects(address, objects);
  return address->getType()->getPointerAddressSpace() == 0 &&
         any_of(objects, [](const Value *object) {
           const auto *argument = dyn_cast<Argument>(object);
           return !isa<Constant>(object) && !isGlobalized(object) &&
                  !(argument && argument->getParent()->hasFnAttribute(openmp::kernelAttribute));
         });
}

/// An operand that the guarded block itself computes reaches the other threads only after it.
bool canMoveTo(Instruction &copy, const Instruction &place) {
  DominatorTree tree(*copy.getFunction());
  return all_of(copy.operands(),
                [&](const Value *operand) { return tree.dominates(operand, &place); });
}

/// The guard ends with a barrier that takes the same thread ID.
void addBarrierBefore(BranchInst &guard) {
  Value *threadId = cast<ICmpInst>(guard.getCondition())->getOperand(0);
  auto barrier = find_if(threadId->users(), [](const User *user) { return isa<CallInst>(user); });
  if (barrier != threadId->user_end())
    IRBuilder<>(&guard).Insert(cast<CallInst>(*barrier)->clone());
}

/// Null for any other instruction.
Value *addressWrittenBy(Instruction &write) {
  if (auto *copy = dyn_cast<MemIntrinsic>(&write))
    return copy->getRawDest();
  if (auto *store = dyn_cast<StoreInst>(&write))
    return store->getPointerOperand();
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(write) ? write.getOperand(0) : nullptr;
}

void repeatPrivateStores(BranchInst &guard) {
  BasicBlock *guarded = guard.getSuccessor(0);
  auto isMadeInside = [&](const Value *operand) {
    return isa<Instruction>(operand) && cast<Instruction>(operand)->getParent() == guarded;
  };
  Intrinsic::ID test = Triple(guard.getModule()->getTargetTriple()).isNVPTX()
                           ? Intrinsic::ID(Intrinsic::nvvm_isspacep_local)
                           : Intrinsic::ID(Intrinsic::amdgcn_is_private);
  for (Instruction &write : *guarded) {
    Value *address = addressWrittenBy(write);
    if (!address || !mayBePrivate(address) || any_of(write.operands(), isMadeInside))
      continue;
    IRBuilder<> builder(&guard);
    Value *isOwn = builder.getTrue();
    if (!isPrivate(address))
      isOwn = builder.CreateIntrinsic(test, {}, {address});
    Value *repeats = builder.CreateAnd(builder.CreateNot(guard.getCondition()), isOwn);
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(repeats, guard.getIterator(), /*Unreachable=*/false));
    builder.Insert(write.clone());
  }
}

/// A guard holds adjacent writes, and atomic or volatile loads count as such. With an instruction
/// between them, the first's result is passed to all threads before the second uses it, so that
/// they can repeat the second.
void separateResults(Function &function) {
  for (Instruction &first : instructions(function))
    if (isa<LoadInst, AtomicRMWInst>(first) && first.mayWriteToMemory())
      for (llvm::Use &use : make_early_inc_range(first.uses()))
        if (auto *second = cast<Instruction>(use.getUser()); addressWrittenBy(*second))
          use.set(IRBuilder<>(second).CreateFreeze(&first));
}

} // namespace

SpmdGuards::SpmdGuards(Module &slice) : slice(slice) {
  if (Function *threadId = slice.getFunction(openmp::threadIdInBlock))
    earlierCalls.assign(threadId->user_begin(), threadId->user_end());
  if (none_of(slice, isGenericKernel))
    return;
  for (Function &function : slice)
    if (!isMarkedAsRuntime(function))
      separateResults(function);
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
}

void SpmdGuards::repair() const {
  SmallPtrSet<const Value *, 8> earlier(earlierCalls.begin(), earlierCalls.end());
  SmallVector<BranchInst *> guards;
  SmallPtrSet<const BasicBlock *, 8> guardedBlocks;
  if (Function *threadId = slice.getFunction(openmp::threadIdInBlock))
    for (User *call : threadId->users())
      if (BranchInst *guard = earlier.contains(call) ? nullptr : guardOf(*call)) {
        guards.push_back(guard);
        guardedBlocks.insert(guard->getSuccessor(0));
      }

  for (const auto &[copyHandle, storeHandle] : standIns) {
    auto *copy = cast_or_null<Instruction>(copyHandle),
         *store = cast_or_null<Instruction>(storeHandle);
    if (copy && store && guardedBlocks.contains(store->getParent()) && canMoveTo(*copy, *store))
      copy->moveBefore(*store->getParent(), store->getIterator());
    if (store)
      store->eraseFromParent();
  }
  for (BranchInst *guard : guards) {
    addBarrierBefore(*guard);
    repeatPrivateStores(*guard);
  }
}

Instruction *guardBefore(BasicBlock &block) {
  if (Function *threadId = block.getModule()->getFunction(openmp::threadIdInBlock))
    if (BasicBlock *before = block.getSinglePredecessor()) {
      using namespace PatternMatch;
      auto *guard = dyn_cast<BranchInst>(before->getTerminator());
      auto *test =
          guard && guard->isConditional() ? dyn_cast<ICmpInst>(guard->getCondition()) : nullptr;
      auto *call = test ? dyn_cast<CallInst>(test->getOperand(0)) : nullptr;
      if (call && call->getCalledFunction() == threadId && match(test->getOperand(1), m_Zero()) &&
          test->getPredicate() == ICmpInst::ICMP_EQ && guard->getSuccessor(0) == &block &&
          guard->getSuccessor(1) == block.getSingleSuccessor())
        return guard;
    }
  return nullptr;
}

bool testsForPrivateAddresses(const Module &slice) {
  const Function *test = slice.getFunction(Intrinsic::getName(Intrinsic::amdgcn_is_private));
  return test && !test->use_empty() && slice.getModuleFlag(openmp::deviceModuleFlag);
}

} // namespace offlink::device
