// `max(a, b) - min(a, b)` of unsigned 64-bit numbers becomes `abs(a - b)` if the back end knows
// which is the greater. That is wrong where the difference has its top bit set.

#include "workarounds/backend/Bits.h"
#include "workarounds/backend/Repairs.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace offlink::workarounds {

Outcome keepLargeDistances(Module &module) {
  return repairEach(module, {Instruction::Sub}, [](Instruction &distance, Bits &bits) {
    auto isExtreme = m_CombineOr(m_Intrinsic<Intrinsic::umax>(), m_Intrinsic<Intrinsic::umin>());
    if (distance.getType()->getScalarSizeInBits() <= 32 ||
        !match(&distance, m_Sub(isExtreme, isExtreme)))
      return false;
    // Of a vector, the back end comes to know each element.
    auto mayBeKnownLarge = [&](const Value *operand) {
      KnownBits known = bits.known(operand);
      return known.isNegative() || (operand->getType()->isVectorTy() && !known.isNonNegative() &&
                                    !isa<LoadInst, Argument>(operand));
    };
    if (none_of(cast<CallInst>(distance.getOperand(0))->args(), mayBeKnownLarge))
      return false;
    hide(distance.getOperandUse(0), 64, /*signExtends=*/true);
    return true;
  });
}

} // namespace offlink::workarounds
