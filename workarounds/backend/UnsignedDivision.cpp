// The back end counts sign bits to see whether an unsigned word fits in 24 bits, so it also takes
// one that begins with ones.

#include "workarounds/backend/Divisions.h"
#include "workarounds/backend/Repairs.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome divideWordsNearMaximum(Module &module) {
  return repairDivisions(module, [](Instruction &division, Bits &bits) {
    unsigned width = division.getType()->getScalarSizeInBits();
    auto isSafe = [&](const Value *operand) {
      // A signed division that is not done in 32 bits may divide the lower words as unsigned.
      return isSignedDivision(division)
                 ? bits.signedWidth(operand) <= wordBits
                 : width < wordBits || bits.known(operand).Zero[wordBits - 1];
    };
    if (all_of(division.operands(), isSafe) || !mayNarrow(division, bits, floatBits, wordBits))
      return false;
    forbidFloats(division);
    return true;
  });
}

} // namespace offlink::workarounds
