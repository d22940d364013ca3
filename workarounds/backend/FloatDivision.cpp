// The sequence for 24 bits corrects a quotient that is one too small, but not one that is too
// large. The reciprocal may be off by a unit in the last place, which makes it so once the dividend
// passes 2^22.

#include "workarounds/backend/Divisions.h"
#include "workarounds/backend/Repairs.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome divideLargeNumbersExactly(Module &module) {
  constexpr unsigned exactSignedWidth = 23;
  return repairDivisions(module, [](Instruction &division, Bits &bits) {
    const Value *dividend = division.getOperand(0);
    // An unsigned type of fewer than 32 bits is extended with zeros.
    bool hasSign =
        isSignedDivision(division) || dividend->getType()->getScalarSizeInBits() >= wordBits;
    if ((hasSign ? bits.signedWidth(dividend) : bits.unsignedWidth(dividend) + 1) <=
            exactSignedWidth ||
        !mayNarrow(division, bits, floatBits, wordBits))
      return false;
    forbidFloats(division);
    return true;
  });
}

} // namespace offlink::workarounds
