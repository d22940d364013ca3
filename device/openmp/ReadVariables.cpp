// A region of a generic kernel captures even a pointer or a loop's counter by its address, so clang
// globalizes it. OpenMPOpt then puts it in LDS, and one thread writes it between two barriers. But
// in an SPMDized kernel every thread has computed the value, and can keep it in a register.

#include "device/openmp/ReadVariables.h"

#include "common/ir/Calls.h"
#include "common/ir/Captures.h"
#include "common/ir/Globalized.h"
#include "common/ir/OpenMPKernel.h"
#include "common/ir/RuntimeMark.h"
#include "workarounds/openmp-opt/Guards.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace offlink::device {
namespace {

using workarounds::guardBefore;

/// Each thread would pay for a copy of a larger one.
constexpr uint64_t mostBytes = 128;

bool isPlainAccess(const Instruction &access) {
  return isa<LoadInst, StoreInst, MemIntrinsic>(access) && !access.isVolatile() &&
         !access.isAtomic();
}

/// A variable that is indexed at run time cannot live in registers, and LDS is better than scratch.
bool isFixedMember(const User &user) {
  const auto *member = dyn_cast<GetElementPtrInst>(&user);
  return member && member->hasAllConstantIndices();
}

bool isOnlyLoaded(const Value &address) {
  return all_of(address.uses(), [](const llvm::Use &use) {
    const auto &user = *cast<Instruction>(use.getUser());
    if (isFixedMember(user))
      return isOnlyLoaded(user);
    return isPlainAccess(user) &&
           (isa<LoadInst>(user) || (isa<MemTransferInst>(user) && use.getOperandNo() == 1));
  });
}

/// Whether the store hands an address to regions that only load from it.
bool givesToReaders(const User &store, ArrayRef<Capture> captures) {
  auto own = make_filter_range(captures, [&](const Capture &each) { return each.store == &store; });
  return !own.empty() && all_of(own, [](const Capture &capture) {
    return capture.parameter && !capture.parameter->getParent()->isDeclaration() &&
           isOnlyLoaded(*capture.parameter);
  });
}

bool storesAddress(const User &user, const Value &address) {
  return isa<StoreInst>(user) && user.getOperand(0) == &address;
}

bool isOnlyReadByRegions(const Value &address, ArrayRef<Capture> captures) {
  return all_of(address.users(), [&](const User *user) {
    if (isCallOf(*user, openmp::freeShared))
      return true;
    if (isFixedMember(*user))
      return isOnlyReadByRegions(*user, captures);
    return storesAddress(*user, address) ? givesToReaders(*user, captures)
                                         : isPlainAccess(*cast<Instruction>(user));
  });
}

bool moveAllocations(Function &function, ArrayRef<Capture> captures) {
  SmallVector<CallInst *> variables = findRuntimeCalls(function);
  erase_if(variables, [&](const CallInst *call) {
    if (!isCallOf(*call, openmp::allocateShared))
      return true;
    const auto *bytes = dyn_cast<ConstantInt>(call->getArgOperand(0));
    return !bytes || bytes->getZExtValue() > mostBytes || !isOnlyReadByRegions(*call, captures);
  });
  for (CallInst *variable : variables)
    moveToStack(*variable);
  return !variables.empty();
}

bool isMadeIn(const Value *value, const BasicBlock &block) {
  return isa<Instruction>(value) && cast<Instruction>(value)->getParent() == &block;
}

/// Adds the uses of a variable in LDS. Returns false unless the kernel alone accesses it, as a
/// whole, and all threads have what the guarded stores write.
bool findUses(Constant &address, const Function &kernel, ArrayRef<Capture> captures,
              SmallVectorImpl<llvm::Use *> &uses) {
  address.removeDeadConstantUsers();
  return all_of(address.uses(), [&](llvm::Use &use) {
    if (isa<ConstantExpr>(use.getUser()) && isa<AddrSpaceCastOperator>(use.getUser()))
      return findUses(*cast<Constant>(use.getUser()), kernel, captures, uses);
    auto *access = dyn_cast<Instruction>(use.getUser());
    if (!access || access->getFunction() != &kernel || isa<CallInst>(access) ||
        !isPlainAccess(*access))
      return false;
    uses.push_back(&use);
    if (storesAddress(*access, address))
      return givesToReaders(*access, captures);
    return isa<LoadInst>(access) || (guardBefore(*access->getParent()) &&
                                     !isMadeIn(access->getOperand(0), *access->getParent()));
  });
}

/// Nothing if a guard has lost its shape, or a callee may have some.
std::optional<SmallVector<Instruction *>> findGuards(Function &kernel) {
  SmallVector<Instruction *> guards;
  for (BasicBlock &block : kernel)
    if (Instruction *guard = guardBefore(block))
      guards.push_back(guard);
  auto isPartOfGuard = [&](const User *user) {
    const auto *call = dyn_cast<CallInst>(user);
    return call ? isCallOf(*call, openmp::spmdBarrier)
                : all_of(user->users(),
                         [&](const User *branch) { return is_contained(guards, branch); });
  };
  for (Instruction &instruction : instructions(kernel)) {
    const auto *call = dyn_cast<CallBase>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    if (!call || isa<IntrinsicInst>(call))
      continue;
    if (!callee || (!isMarkedAsRuntime(*callee) && call->mayWriteToMemory()) ||
        (callee->getName() == openmp::threadIdInBlock && !all_of(call->users(), isPartOfGuard)))
      return std::nullopt;
  }
  return guards;
}

/// The optimiser has sunk the arithmetic of a stored value into its guard.
void hoistArithmetic(Instruction &guard) {
  BasicBlock &block = *guard.getSuccessor(0);
  for (Instruction &step : make_early_inc_range(block))
    if (!step.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&step) &&
        none_of(step.operands(), [&](const Value *operand) { return isMadeIn(operand, block); }))
      step.moveBefore(*guard.getParent(), guard.getIterator());
}

/// These are variables that the compile step has put in LDS, when it SPMDized the kernel itself.
void moveOutOfLds(Function &kernel, ArrayRef<Capture> captures) {
  std::optional<SmallVector<Instruction *>> guards = findGuards(kernel);
  Function *barrier = kernel.getParent()->getFunction(openmp::spmdBarrier);
  if (!guards || !barrier)
    return;
  // The compile step put none there. Thread 0 must not overwrite what the others now need to read.
  for (Instruction *guard : *guards) {
    IRBuilder<> builder(guard);
    builder.CreateCall(barrier, {Constant::getNullValue(builder.getPtrTy()), builder.getInt32(0)})
        ->setConvergent();
    hoistArithmetic(*guard);
  }
  SmallSetVector<GlobalVariable *, 8> variables;
  for (const Capture &capture : captures)
    if (auto *variable =
            dyn_cast<GlobalVariable>(capture.store->getValueOperand()->stripPointerCasts());
        variable && variable->getAddressSpace() == AMDGPUAS::LOCAL_ADDRESS &&
        variable->hasLocalLinkage() &&
        kernel.getParent()->getDataLayout().getTypeAllocSize(variable->getValueType()) <= mostBytes)
      variables.insert(variable);
  SmallPtrSet<const Instruction *, 8> guarded;
  for (GlobalVariable *variable : variables) {
    SmallVector<llvm::Use *> uses;
    if (!findUses(*variable, kernel, captures, uses))
      continue;
    IRBuilder<> builder(&kernel.getEntryBlock().front());
    AllocaInst *copy = builder.CreateAlloca(variable->getValueType());
    copy->setAlignment(variable->getAlign().value_or(copy->getAlign()));
    builder.SetInsertPointPastAllocas(&kernel);
    Value *flat = builder.CreateAddrSpaceCast(copy, builder.getPtrTy());
    for (llvm::Use *use : uses) {
      use->set(flat);
      if (isa<StoreInst>(use->getUser()) && !storesAddress(*use->getUser(), *flat))
        guarded.insert(cast<Instruction>(use->getUser()));
    }
    withdrawTailCalls(kernel);
  }
  // The other threads make the same stores, in the same order, on their way round the guard.
  for (BasicBlock *block : to_vector(make_pointer_range(kernel))) {
    BasicBlock *others = nullptr;
    for (Instruction &store : *block)
      if (guarded.contains(&store)) {
        if (!others)
          others = SplitEdge(block->getSinglePredecessor(), block->getSingleSuccessor());
        IRBuilder<>(others->getTerminator()).Insert(store.clone());
      }
  }
}

} // namespace

bool moveReadVariablesToStack(Module &slice) {
  bool reliesOnSpmd = false;
  for (Function &function : slice) {
    SmallVector<Capture> captures = findCaptures(function);
    if (captures.empty() || isMarkedAsRuntime(function))
      continue;
    if (settingOf(function, KernelSetting::ExecutionMode) == omp::OMP_TGT_EXEC_MODE_GENERIC_SPMD)
      moveOutOfLds(function, captures);
    if (moveAllocations(function, captures)) {
      withdrawTailCalls(function);
      reliesOnSpmd = true;
    }
  }
  return reliesOnSpmd;
}

} // namespace offlink::device
