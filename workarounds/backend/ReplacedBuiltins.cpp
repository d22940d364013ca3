// A local function may save no registers, and leave that to its callers. But callers do not look up
// which registers a function changes if it replaces a builtin, such as operator new.

#include "workarounds/backend/Repairs.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome forgetReplacedBuiltins(Module &slice) {
  bool changed = false;
  for (Function &function : slice)
    if (function.hasLocalLinkage() && function.hasFnAttribute(Attribute::NoBuiltin)) {
      function.removeFnAttr(Attribute::NoBuiltin);
      changed = true;
    }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
