// LDS lowering tells each user of a variable that it touches no other. That is false for a call or
// a copy, which has other ways to LDS, and for a store of the variable's address. The link drops
// those claims afterwards. Clang's own code generator allows no step there, so the addresses are
// frozen beforehand, and the lowering does not follow them.

#include "workarounds/backend/Repairs.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

bool isPointer(const Value *operand) {
  return operand->getType()->isPointerTy() && !isa<Function>(operand);
}

bool isInLds(const Value *operand) {
  return isPointer(operand) &&
         getUnderlyingObject(operand, /*MaxLookup=*/0)->getType()->getPointerAddressSpace() ==
             AMDGPUAS::LOCAL_ADDRESS;
}

bool mayReachLds(const Value *operand) {
  return isInLds(operand) || (isPointer(operand) && operand->getType()->getPointerAddressSpace() ==
                                                        AMDGPUAS::FLAT_ADDRESS);
}

/// `isOtherWay` says which pointers count beside the variable's.
bool hasOtherWays(const Instruction &access, bool (*isOtherWay)(const Value *)) {
  return access.mayReadOrWriteMemory() && any_of(access.operands(), isInLds) &&
         (count_if(access.operands(), isOtherWay) > 1 ||
          (isa<CallBase>(access) && !isa<IntrinsicInst>(access)));
}

} // namespace

Outcome dropFalseAliasScopes(Module &slice) {
  bool changed = false;
  for (Function &function : slice)
    for (Instruction &access : instructions(function))
      if (access.hasMetadata(LLVMContext::MD_noalias) && hasOtherWays(access, isPointer)) {
        access.setMetadata(LLVMContext::MD_noalias, nullptr);
        access.setMetadata(LLVMContext::MD_alias_scope, nullptr);
        changed = true;
      }
  return Outcome::appliedIf(changed);
}

Outcome preventFalseAliasScopes(Module &module) {
  bool changed = false;
  for (Function &function : module)
    for (Instruction &access : instructions(function))
      if (hasOtherWays(access, mayReachLds)) {
        for (Use &operand : access.operands())
          if (isInLds(operand))
            operand.set(IRBuilder<>(&access).CreateFreeze(operand));
        changed = true;
      }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
