// OpenMPOpt takes a kernel's `thread_limit` for the size of its work-group, even if no GPU has one
// so large, or the kernel is generic and so gets a wave more.

#include "workarounds/openmp-opt/Repairs.h"

#include "common/abi/Amdgpu.h"
#include "common/ir/OpenMPKernel.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome dropImpossibleThreadLimits(Module &slice) {
  bool changed = false;
  for (Function &kernel : slice)
    if (uint64_t limit = kernel.getFnAttributeAsParsedInteger(openmp::threadLimitAttribute);
        limit > amdgpu::largestWorkGroup || (limit != 0 && isGenericKernel(kernel))) {
      kernel.removeFnAttr(openmp::threadLimitAttribute);
      changed = true;
    }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
