#include "common/ir/SharedParameters.h"

#include "common/abi/OpenMP.h"

using namespace llvm;

namespace offlink {

bool letSharedVariablesAlias(Module &input) {
  if (!input.getModuleFlag(openmp::deviceModuleFlag))
    return false;
  bool changed = false;
  for (Function &function : input)
    if (function.getName().contains(openmp::debugBodyMark))
      for (Argument &parameter : function.args()) {
        changed |= parameter.hasNoAliasAttr();
        parameter.removeAttr(Attribute::NoAlias);
      }
  return changed;
}

} // namespace offlink
