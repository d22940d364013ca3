// OpenMPOpt adds uses of the thread's ID to functions that the compile step found to need none.
// All such claims go, and the attributor then infers them again.

#include "workarounds/openmp-opt/Repairs.h"

#include "common/abi/Amdgpu.h"
#include "common/abi/OpenMP.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome forgetUnusedInputs(Module &slice) {
  if (!slice.getModuleFlag(openmp::moduleFlag))
    return {};
  bool changed = false;
  for (Function &function : slice)
    for (Attribute attribute : function.getAttributes().getFnAttrs())
      if (!function.isDeclaration() && attribute.isStringAttribute() &&
          attribute.getKindAsString().starts_with(amdgpu::unusedInputPrefix)) {
        function.removeFnAttr(attribute.getKindAsString());
        changed = true;
      }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
