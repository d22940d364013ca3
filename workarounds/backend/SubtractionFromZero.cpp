// Where another operation uses `0 - x`, the back end takes it for `-x`. For a positive zero, that
// has the other sign.

#include "workarounds/backend/Repairs.h"

#include "workarounds/backend/Bits.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

bool holdsPositiveZero(const Constant &reals) {
  if (const auto *vector = dyn_cast<FixedVectorType>(reals.getType()))
    return any_of(seq(vector->getNumElements()), [&](unsigned index) {
      const Constant *element = reals.getAggregateElement(index);
      return element && element->isNullValue();
    });
  return reals.isNullValue();
}

} // namespace

Outcome keepSubtractionsFromZero(Module &module) {
  return repairEach(module, {Instruction::FSub}, [](Instruction &difference, Bits &) {
    const auto *zero = dyn_cast<Constant>(difference.getOperand(0));
    if (!zero || !holdsPositiveZero(*zero) || difference.hasNoSignedZeros() ||
        all_of(difference.users(), [](const User *user) { return isa<StoreInst>(user); }))
      return false;
    hideReal(difference.getOperandUse(0));
    return true;
  });
}

} // namespace offlink::workarounds
