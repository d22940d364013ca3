// OpenMPOpt may replace a local function's pointer parameter by the variable that all callers pass.
// If the function still claimed to touch only its arguments, its calls would then seem dead.

#include "workarounds/openmp-opt/Repairs.h"

#include "common/ir/RuntimeMark.h"

#include "llvm/Support/ModRef.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome withdrawArgumentMemory(Module &slice) {
  bool changed = false;
  for (Function &function : make_filter_range(slice, isUsersFunction)) {
    MemoryEffects effects = function.getMemoryEffects();
    ModRefInfo throughArguments = effects.getModRef(IRMemLocation::ArgMem);
    if (!function.hasLocalLinkage() || !isModSet(throughArguments))
      continue;
    function.setMemoryEffects(effects | MemoryEffects(throughArguments));
    for (User *user : function.users())
      if (auto *call = dyn_cast<CallBase>(user); call && call->getCalledFunction() == &function)
        call->removeFnAttr(Attribute::Memory);
    changed = true;
  }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
