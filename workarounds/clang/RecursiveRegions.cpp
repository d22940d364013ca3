// Clang marks every region and task `norecurse`. The optimiser concludes that the runtime function
// which calls them is never entered twice, but under nesting it is. The back end would neither save
// registers nor ask for a dynamic stack.

#include "workarounds/clang/Repairs.h"

#include "common/ir/Calls.h"
#include "common/ir/OpenMPCalls.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

Outcome dropClaims(const SetVector<Function *> &recursive) {
  bool changed = false;
  for (Function *function : recursive) {
    changed |= function->doesNotRecurse();
    function->removeFnAttr(Attribute::NoRecurse);
  }
  return Outcome::appliedIf(changed);
}

} // namespace

Outcome dropFalseNoRecurse(Module &slice) {
  return dropClaims(OpenMPCalls(slice).recursiveFunctions());
}

Outcome dropNoRecurseInCycles(Module &slice) { return dropClaims(findFunctionsInCycles(slice)); }

} // namespace offlink::workarounds
