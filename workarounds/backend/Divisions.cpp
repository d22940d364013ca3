#include "workarounds/backend/Divisions.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// Wider divisions become loops, and those by most constants become shifts or products.
bool hasSequence(const Instruction &division) {
  unsigned width = division.getType()->getScalarSizeInBits();
  Value *divisor = division.getOperand(1);
  if (width > 2 * wordBits || PatternMatch::match(divisor, PatternMatch::m_Power2()))
    return false;
  return !isa<Constant>(divisor) || width > wordBits || division.getFunction()->hasMinSize();
}

} // namespace

Outcome repairDivisions(Module &module, function_ref<bool(Instruction &, Bits &)> repair) {
  return repairEach(module,
                    {Instruction::UDiv, Instruction::SDiv, Instruction::URem, Instruction::SRem},
                    [&](Instruction &division, Bits &bits) {
                      return hasSequence(division) && repair(division, bits);
                    });
}

bool isSignedDivision(const Instruction &division) {
  return division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
}

bool mayNarrow(const Instruction &division, Bits &bits, unsigned width, unsigned within) {
  return all_of(division.operands(),
                [&](const Value *operand) { return bits.mayProveEqual(operand, width, within); });
}

void forbidFloats(Instruction &division) {
  bool isSigned = isSignedDivision(division);
  Type *type = division.getType();
  // The dividend is hidden, so that a constant divisor still gives a product.
  if (type->getScalarSizeInBits() >= wordBits)
    return hide(division.getOperandUse(0), wordBits, isSigned);
  IRBuilder<> builder(&division);
  auto widen = [&](unsigned operand) {
    return builder.CreateIntCast(division.getOperand(operand), type->getWithNewBitWidth(wordBits),
                                 isSigned);
  };
  Value *dividend = widen(0), *divisor = widen(1);
  Instruction *wide = builder.Insert(
      BinaryOperator::Create(cast<BinaryOperator>(division).getOpcode(), dividend, divisor));
  hide(wide->getOperandUse(0));
  division.replaceAllUsesWith(builder.CreateTrunc(wide, type));
  division.eraseFromParent();
}

} // namespace offlink::workarounds
