// In an SPMDized kernel all threads run the sequential part, each with its own copy of the local
// variables. OpenMPOpt lets only thread 0 make a store unless it can prove that the store goes to
// such a variable. Where the proof fails although it does, the other threads keep a stale copy. So
// they are given each such store too, behind a test of its address at run time.

#include "device/compile/PrivateStores.h"

#include "common/abi/OpenMP.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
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

bool mayBePrivate(const Value *address) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(address, objects);
  return address->getType()->getPointerAddressSpace() == 0 &&
         any_of(objects, [](const Value *object) {
           const auto *argument = dyn_cast<Argument>(object);
           return !isa<Constant>(object) && !isNoAliasCall(object) &&
                  !(argument && argument->getParent()->hasFnAttribute(openmp::kernelAttribute));
         });
}

void repeatPrivateStores(BranchInst &guard) {
  BasicBlock *guarded = guard.getSuccessor(0);
  auto isMadeInside = [&](const Value *operand) {
    return isa<Instruction>(operand) && cast<Instruction>(operand)->getParent() == guarded;
  };
  Intrinsic::ID isPrivate = Triple(guard.getModule()->getTargetTriple()).isNVPTX()
                                ? Intrinsic::ID(Intrinsic::nvvm_isspacep_local)
                                : Intrinsic::ID(Intrinsic::amdgcn_is_private);
  for (Instruction &write : *guarded) {
    auto *store = dyn_cast<StoreInst>(&write);
    if (!store || !mayBePrivate(store->getPointerOperand()) ||
        any_of(store->operands(), isMadeInside))
      continue;
    IRBuilder<> builder(&guard);
    Value *isOwn = builder.CreateIntrinsic(isPrivate, {}, {store->getPointerOperand()});
    Value *repeats = builder.CreateAnd(builder.CreateNot(guard.getCondition()), isOwn);
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(repeats, guard.getIterator(), /*Unreachable=*/false));
    builder.Insert(store->clone());
  }
}

} // namespace

PrivateStores::PrivateStores(Module &slice) : slice(slice) {
  if (Function *threadId = slice.getFunction(openmp::threadIdInBlock))
    earlierCalls.assign(threadId->user_begin(), threadId->user_end());
}

void PrivateStores::repair() const {
  Function *threadId = slice.getFunction(openmp::threadIdInBlock);
  if (!threadId)
    return;
  SmallPtrSet<const Value *, 8> earlier(earlierCalls.begin(), earlierCalls.end());
  SmallVector<BranchInst *> guards;
  for (User *call : threadId->users())
    if (BranchInst *guard = earlier.contains(call) ? nullptr : guardOf(*call))
      guards.push_back(guard);
  for (BranchInst *guard : guards)
    repeatPrivateStores(*guard);
}

bool testsForPrivateAddresses(const Module &slice) {
  const Function *test = slice.getFunction(Intrinsic::getName(Intrinsic::amdgcn_is_private));
  return test && !test->use_empty() && slice.getModuleFlag(openmp::deviceModuleFlag);
}

} // namespace offlink::device
