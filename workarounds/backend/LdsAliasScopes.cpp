// LDS lowering tells each user of a variable that it touches no other. That is false for a call or
// a copy, which has other ways to LDS, and for a store of the variable's address.

#include "workarounds/backend/Repairs.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome dropFalseAliasScopes(Module &slice) {
  auto isPointer = [](const Value *operand) {
    return operand->getType()->isPointerTy() && !isa<Function>(operand);
  };
  auto mayBeLds = [&](const Value *operand) {
    return isPointer(operand) &&
           getUnderlyingObject(operand, /*MaxLookup=*/0)->getType()->getPointerAddressSpace() ==
               AMDGPUAS::LOCAL_ADDRESS;
  };
  bool changed = false;
  for (Function &function : slice)
    for (Instruction &access : instructions(function))
      if (access.hasMetadata(LLVMContext::MD_noalias) && any_of(access.operands(), mayBeLds) &&
          (count_if(access.operands(), isPointer) > 1 ||
           (isa<CallBase>(access) && !isa<IntrinsicInst>(access)))) {
        access.setMetadata(LLVMContext::MD_noalias, nullptr);
        access.setMetadata(LLVMContext::MD_alias_scope, nullptr);
        changed = true;
      }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
