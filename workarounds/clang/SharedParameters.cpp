// With -g, clang puts a region's body into a function of its own, and marks the addresses of its
// variables `noalias`. The optimiser then keeps their values across barriers and locks, although
// other threads write them.

#include "workarounds/clang/Repairs.h"

#include "common/abi/OpenMP.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome letSharedVariablesAlias(Module &input) {
  if (!input.getModuleFlag(openmp::deviceModuleFlag))
    return {};
  bool changed = false;
  for (Function &function : input)
    if (function.getName().contains(openmp::debugBodyMark))
      for (Argument &parameter : function.args()) {
        changed |= parameter.hasNoAliasAttr();
        parameter.removeAttr(Attribute::NoAlias);
      }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
