// After LDS lowering, a function may look its variables up by the kernel's ID. The compile step has
// claimed that it needs no such ID, and LLVM takes that back only for static LDS. Here all
// functions lose the claim, and the attributor then infers it again.

#include "workarounds/backend/Repairs.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome passKernelId(Module &slice) {
  if (!slice.getFunction("llvm.amdgcn.lds.kernel.id"))
    return {};
  for (Function &function : slice)
    if (!function.isDeclaration())
      function.removeFnAttr("amdgpu-no-lds-kernel-id");
  return {Outcome::Applied};
}

} // namespace offlink::workarounds
