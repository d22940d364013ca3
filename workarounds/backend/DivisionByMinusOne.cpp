// A signed quotient is extended from the width that its operands fit in. That of the least number
// and -1 needs one bit more, and so comes out negative.

#include "workarounds/backend/Divisions.h"
#include "workarounds/backend/Repairs.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

bool mayBeNarrowerThanType(const Instruction &division, Bits &bits) {
  unsigned width = division.getType()->getScalarSizeInBits();
  unsigned widest = width > wordBits ? wordBits : std::min(floatBits, width - 1);
  return width > 1 && mayNarrow(division, bits, widest - 1, width);
}

} // namespace

Outcome negateForMinusOne(Module &module) {
  return repairDivisions(module, [](Instruction &division, Bits &bits) {
    Value *dividend = division.getOperand(0), *divisor = division.getOperand(1);
    if (division.getOpcode() != Instruction::SDiv || bits.known(dividend).isNonNegative() ||
        !bits.known(divisor).Zero.isZero() || !mayBeNarrowerThanType(division, bits))
      return false;
    IRBuilder<> builder(&division);
    Value *isMinusOne =
        builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(divisor->getType()));
    Value *negated = builder.CreateNeg(dividend);
    Value *quotient = builder.Insert(division.clone());
    auto *choice = cast<Instruction>(builder.CreateSelect(isMinusOne, negated, quotient));
    // The back end would see that both choices are equal.
    if (isa<Constant>(negated))
      hide(choice->getOperandUse(1));
    division.replaceAllUsesWith(choice);
    division.eraseFromParent();
    return true;
  });
}

} // namespace offlink::workarounds
