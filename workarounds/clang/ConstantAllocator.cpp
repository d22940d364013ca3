// For `allocate(omp_const_mem_alloc: x)`, clang puts the variable in constant memory and then
// stores its initial value there. The optimiser drops that store.

#include "workarounds/clang/Repairs.h"

#include "common/abi/OpenMP.h"

#include "llvm/IR/Constants.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome makePrivateVariablesWritable(Module &input) {
  if (!input.getModuleFlag(openmp::deviceModuleFlag))
    return {};
  bool found = false;
  for (GlobalVariable &variable : make_early_inc_range(input.globals())) {
    if (variable.getAddressSpace() != AMDGPUAS::CONSTANT_ADDRESS || !variable.hasLocalLinkage() ||
        variable.isConstant() || !isa<UndefValue>(variable.getInitializer()))
      continue;
    auto *writable =
        new GlobalVariable(input, variable.getValueType(), /*isConstant=*/false,
                           variable.getLinkage(), variable.getInitializer(), "", &variable,
                           GlobalValue::NotThreadLocal, AMDGPUAS::GLOBAL_ADDRESS);
    writable->takeName(&variable);
    writable->setAlignment(variable.getAlign());
    writable->copyMetadata(&variable, /*Offset=*/0);
    // Clang casts the address to a flat one at once, and the two casts fold.
    variable.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(writable, variable.getType()));
    variable.eraseFromParent();
    found = true;
  }
  return Outcome::appliedIf(found);
}

} // namespace offlink::workarounds
