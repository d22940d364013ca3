// Clang gives a reduction's helpers their region's source locations, but no scope of their own.
// Once inlined into the kernel, those locations are invalid.

#include "workarounds/clang/Repairs.h"

#include "llvm/IR/DebugInfo.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome dropStrayLocations(Module &input) {
  if (input.debug_compile_units().empty())
    return {};
  bool changed = false;
  for (Function &function : input)
    if (!function.getSubprogram())
      changed |= stripDebugInfo(function);
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
