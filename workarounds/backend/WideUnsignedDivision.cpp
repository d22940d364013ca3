// The back end counts sign bits to see whether an unsigned 64-bit number fits in a word, so it also
// takes one whose upper word is all ones.

#include "workarounds/backend/Divisions.h"
#include "workarounds/backend/Repairs.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome divideWideNumbersNearMaximum(Module &module) {
  return repairDivisions(module, [](Instruction &division, Bits &bits) {
    unsigned width = division.getType()->getScalarSizeInBits();
    auto beginsWithZero = [&](const Value *operand) { return bits.known(operand).isNonNegative(); };
    if (width <= wordBits || isSignedDivision(division) || division.getFunction()->hasOptNone() ||
        all_of(division.operands(), beginsWithZero) || !mayNarrow(division, bits, wordBits, width))
      return false;
    hide(division.getOperandUse(0), 2 * wordBits);
    return true;
  });
}

} // namespace offlink::workarounds
