// A 64-bit product of 24-bit numbers becomes an operation that ignores its operands' top bytes, so
// the code that clears those bytes is deleted. With an addition, that operation then becomes
// v_mad_u64_u32, which reads them. Here the back end is left to think that a factor has 32 bits.

#include "workarounds/backend/Bits.h"
#include "workarounds/backend/Repairs.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace offlink::workarounds {
namespace {

constexpr unsigned factorBits = 24;

/// A narrower factor keeps its mask, which also clears bits that the operation reads.
bool mayLoseMask(Value *factor, const Bits &bits) {
  Value *source = factor;
  (void)match(factor, m_ZExt(m_Value(source)));
  const APInt *shift = nullptr;
  bool needsNoMask =
      isa<Constant>(source) || (match(source, m_LShr(m_Value(), m_APInt(shift))) &&
                                shift->uge(source->getType()->getScalarSizeInBits() - factorBits) &&
                                source->getType()->getScalarSizeInBits() >= 32);
  return !needsNoMask && bits.unsignedWidth(factor) == factorBits;
}

bool mayAdd(const User *user) {
  return !isa<StoreInst, CmpInst, UIToFPInst, SIToFPInst, LShrOperator, AShrOperator>(user);
}

} // namespace

Outcome keepMasksOfFactors(Module &module) {
  return repairEach(module, {Instruction::Mul}, [](Instruction &product, Bits &bits) {
    auto fits = [&](const Value *factor) { return bits.unsignedWidth(factor) <= factorBits; };
    if (product.getType()->getScalarSizeInBits() <= 32 || product.getFunction()->hasOptNone() ||
        !all_of(product.operands(), fits) || none_of(product.users(), mayAdd))
      return false;
    for (Use &factor : product.operands())
      if (mayLoseMask(factor, bits)) {
        hide(factor);
        return true;
      }
    return false;
  });
}

} // namespace offlink::workarounds
