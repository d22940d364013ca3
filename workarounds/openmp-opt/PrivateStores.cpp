// When OpenMPOpt cannot prove that a store to a local variable goes there, it puts the store into a
// guard, and the other threads keep a stale copy. So they make each such store too, behind a test
// of its address at run time.

#include "workarounds/openmp-opt/Guards.h"

#include "common/ir/Calls.h"
#include "common/ir/RuntimeMark.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// NVPTX gives its stack the same number.
bool isPrivate(const Value *address) {
  return address->getType()->getPointerAddressSpace() == AMDGPUAS::PRIVATE_ADDRESS;
}

/// Any allocator but the runtime's may hand out parts of a local array.
bool mayBePrivate(const Value *address) {
  if (isPrivate(address))
    return true;
  SmallVector<const Value *> objects;
  getUnderlyingObjects(address, objects);
  return address->getType()->getPointerAddressSpace() == 0 &&
         any_of(objects, [](const Value *object) {
           const auto *argument = dyn_cast<Argument>(object);
           return !isa<Constant>(object) && !isCallOf(*object, openmp::allocateShared) &&
                  !(argument && argument->getParent()->hasFnAttribute(openmp::kernelAttribute));
         });
}

/// Null for any other instruction.
Value *addressWrittenBy(Instruction &write) {
  if (auto *copy = dyn_cast<MemIntrinsic>(&write))
    return copy->getRawDest();
  if (auto *store = dyn_cast<StoreInst>(&write))
    return store->getPointerOperand();
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(write) ? write.getOperand(0) : nullptr;
}

bool repeatStoresOf(Instruction &guard) {
  bool changed = false;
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
    Value *repeats = builder.CreateAnd(builder.CreateNot(guard.getOperand(0)), isOwn);
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(repeats, guard.getIterator(), /*Unreachable=*/false));
    builder.Insert(write.clone());
    changed = true;
  }
  return changed;
}

} // namespace

/// A guard holds adjacent writes, and atomic or volatile loads count as such. With an instruction
/// between them, the first's result is passed to all threads before the second uses it, so that
/// they can repeat the second.
void separateResultsFromWrites(Module &slice) {
  for (Function &function : slice)
    for (Instruction &first : instructions(function))
      if (!isMarkedAsRuntime(function) && isa<LoadInst, AtomicRMWInst>(first) &&
          first.mayWriteToMemory())
        for (Use &use : make_early_inc_range(first.uses()))
          if (auto *second = cast<Instruction>(use.getUser()); addressWrittenBy(*second))
            use.set(IRBuilder<>(second).CreateFreeze(&first));
}

Outcome repeatPrivateStores(ArrayRef<Instruction *> guards) {
  bool changed = false;
  for (Instruction *guard : guards)
    changed |= repeatStoresOf(*guard);
  return Outcome::appliedIf(changed);
}

bool testsForPrivateAddresses(const Module &slice) {
  const Function *test = slice.getFunction(Intrinsic::getName(Intrinsic::amdgcn_is_private));
  return test && !test->use_empty() && slice.getModuleFlag(openmp::deviceModuleFlag);
}

} // namespace offlink::workarounds
