// On AMDGPU's stack and in LDS, 0 is a valid address and null is -1. Clang spells null there as a
// cast, which the Attributor takes for 0. So it is shown the number instead.

#include "workarounds/openmp-opt/Repairs.h"

#include "llvm/IR/Constants.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

Outcome respellNulls(Module &slice, bool asNumbers) {
  bool changed = false;
  LLVMContext &context = slice.getContext();
  for (unsigned space : {AMDGPUAS::LOCAL_ADDRESS, AMDGPUAS::PRIVATE_ADDRESS}) {
    Type *pointer = PointerType::get(context, space);
    Constant *from = ConstantExpr::getAddrSpaceCast(
        Constant::getNullValue(PointerType::get(context, 0)), pointer);
    Constant *to =
        ConstantExpr::getIntToPtr(Constant::getAllOnesValue(Type::getInt32Ty(context)), pointer);
    if (!asNumbers)
      std::swap(from, to);
    changed |= !from->use_empty();
    from->replaceAllUsesWith(to);
  }
  return Outcome::appliedIf(changed);
}

} // namespace

Outcome spellNullsAsNumbers(Module &slice) { return respellNulls(slice, /*asNumbers=*/true); }
Outcome spellNullsAsCasts(Module &slice) { return respellNulls(slice, /*asNumbers=*/false); }

} // namespace offlink::workarounds
