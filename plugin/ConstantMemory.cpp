#include "plugin/ConstantMemory.h"

#include "common/abi/OpenMP.h"

#include "llvm/IR/Constants.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::plugin {

bool makePrivateVariablesWritable(Module &module, ModuleAnalysisManager &) {
  if (!module.getModuleFlag(openmp::deviceModuleFlag))
    return false;
  bool found = false;
  for (GlobalVariable &variable : make_early_inc_range(module.globals())) {
    if (variable.getAddressSpace() != AMDGPUAS::CONSTANT_ADDRESS || !variable.hasLocalLinkage() ||
        variable.isConstant() || !isa<UndefValue>(variable.getInitializer()))
      continue;
    auto *writable =
        new GlobalVariable(module, variable.getValueType(), /*isConstant=*/false,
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
  return found;
}

} // namespace offlink::plugin
