// On gfx11 the back end allocates halves of registers. At -O0 it may then copy only the lower half
// of a 32-bit operand, as in the byte swap of a word that was extended to 64 bits.

#include "workarounds/backend/Repairs.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome allocateWholeRegisters(Module &module) {
  constexpr StringLiteral attribute = "target-features", off = "-real-true16";
  bool changed = false;
  for (Function &function : module) {
    StringRef features = function.getFnAttribute(attribute).getValueAsString();
    if (!function.hasOptNone() || features.contains(off) ||
        !function.getFnAttribute("target-cpu").getValueAsString().starts_with("gfx11"))
      continue;
    function.addFnAttr(attribute, (features + (features.empty() ? "" : ",") + off).str());
    changed = true;
  }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
