// The back end turns an `or` into v_perm_b32 if each byte of the result comes from one operand, and
// is zero in the other. It takes the bytes that an arithmetic shift fills with the sign for zero,
// or looks for them beyond the shifted value. A sign extension may become such a shift.

#include "workarounds/backend/Bits.h"
#include "workarounds/backend/Repairs.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace offlink::workarounds {
namespace {

/// The back end looks no deeper.
constexpr unsigned deepestSignSearch = 8;

/// The bits of `value` that it may trace to the bytes that a sign has filled.
APInt signBytesOf(Value *value, unsigned depth = 0) {
  unsigned width = value->getType()->getScalarSizeInBits();
  APInt none(width, 0);
  auto *source = dyn_cast<Instruction>(value);
  if (!source || depth > deepestSignSearch || !value->getType()->isIntOrIntVectorTy())
    return none;
  auto inOperand = [&](unsigned index) {
    return signBytesOf(source->getOperand(index), depth + 1);
  };
  const APInt *number = nullptr;
  if (source->isShift() && match(source->getOperand(1), m_APInt(number))) {
    unsigned shift = number->getLimitedValue(width);
    if (source->getOpcode() == Instruction::Shl)
      return inOperand(0).shl(shift);
    bool fills = source->getOpcode() == Instruction::AShr && shift % 8 == 0;
    return inOperand(0).lshr(shift) | APInt::getHighBitsSet(width, fills ? shift : 0);
  }
  switch (source->getOpcode()) {
  case Instruction::AShr:
    // Each element may have a shift of its own.
    return isa<Constant>(source->getOperand(1)) ? ~none : none;
  case Instruction::SExt: {
    APInt inner = inOperand(0);
    return inner.zext(width) |
           APInt::getBitsSetFrom(width, inner.getBitWidth() % 8 ? width : inner.getBitWidth());
  }
  case Instruction::ZExt:
  case Instruction::Trunc:
  case Instruction::Freeze:
  case Instruction::ExtractElement:
    return inOperand(0).zextOrTrunc(width);
  case Instruction::And:
    return match(source->getOperand(1), m_APInt(number)) ? inOperand(0) & *number
           : isa<Constant>(source->getOperand(1))        ? inOperand(0)
                                                         : none;
  case Instruction::Or:
    return inOperand(0) | inOperand(1);
  default:
    if (match(source, m_BSwap(m_Value())))
      return inOperand(0).byteSwap();
    if (match(source, m_CombineOr(m_FShl(m_Value(), m_Value(), m_Constant()),
                                  m_FShr(m_Value(), m_Value(), m_Constant()))))
      return (inOperand(0) | inOperand(1)).isZero() ? none : ~none;
    return none;
  }
}

} // namespace

Outcome keepSignBytes(Module &module) {
  return repairEach(module, {Instruction::Or}, [](Instruction &merge, Bits &bits) {
    unsigned width = merge.getType()->getScalarSizeInBits();
    if (width < 16 || merge.getFunction()->hasOptNone() || isa<Constant>(merge.getOperand(1)))
      return false;
    APInt signs[] = {signBytesOf(merge.getOperand(0)), signBytesOf(merge.getOperand(1))};
    APInt allSigns = signs[0] | signs[1];
    if (allSigns.isZero())
      return false;
    APInt unshared =
        allSigns | bits.known(merge.getOperand(0)).Zero | bits.known(merge.getOperand(1)).Zero;
    // Wider values are split into words.
    bool mayPermute = false;
    for (unsigned low = 0; low < width; low += 32) {
      APInt word = APInt::getBitsSet(width, low, std::min(low + 32, width));
      mayPermute |= word.isSubsetOf(unshared) && word.intersects(allSigns);
    }
    for (Use &operand : merge.operands())
      if (mayPermute && !signs[operand.getOperandNo()].isZero())
        hide(operand, 32, /*signExtends=*/true);
    return mayPermute;
  });
}

} // namespace offlink::workarounds
