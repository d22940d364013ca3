// `x ? clz(x) : -1` becomes one instruction, which counts in 32 bits also if `x` has fewer.

#include "workarounds/backend/Bits.h"
#include "workarounds/backend/Repairs.h"

#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace offlink::workarounds {
namespace {

bool isNarrowCount(Value *value) {
  while (isa<ZExtInst, SExtInst, TruncInst, FreezeInst>(value))
    value = cast<Instruction>(value)->getOperand(0);
  return match(value, m_Intrinsic<Intrinsic::ctlz>()) &&
         value->getType()->getScalarSizeInBits() < 32;
}

/// The choice may be made in a wider type than the result needs.
bool mayBeMinusOne(const Value *value, const Bits &bits) {
  return isa<Constant>(value) && (value->getType()->isVectorTy() ||
                                  bits.known(value).countMinTrailingOnes() >=
                                      std::min(8U, value->getType()->getScalarSizeInBits()));
}

} // namespace

Outcome countNarrowLeadingZeros(Module &module) {
  return repairEach(module, {Instruction::Select}, [](Instruction &choice, Bits &bits) {
    for (auto [count, other] : {std::pair(1, 2), std::pair(2, 1)})
      if (isNarrowCount(choice.getOperand(count)) &&
          mayBeMinusOne(choice.getOperand(other), bits)) {
        hide(choice.getOperandUse(other));
        return true;
      }
    return false;
  });
}

} // namespace offlink::workarounds
