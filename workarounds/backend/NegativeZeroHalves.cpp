// A half that is packed beside a constant zero is only masked or shifted, also if that zero is
// -0.0. Neighbouring stores are packed too.

#include "workarounds/backend/Bits.h"
#include "workarounds/backend/Repairs.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

bool holdsNegativeZero(const Constant &halves) {
  if (const auto *vector = dyn_cast<FixedVectorType>(halves.getType()))
    return any_of(seq(vector->getNumElements()), [&](unsigned index) {
      const Constant *element = halves.getAggregateElement(index);
      return element && holdsNegativeZero(*element);
    });
  const auto *number = dyn_cast<ConstantFP>(&halves);
  return number && number->getValueAPF().isNegZero();
}

} // namespace

Outcome keepNegativeZeroHalves(Module &module) {
  const unsigned packers[] = {Instruction::InsertElement, Instruction::ShuffleVector,
                              Instruction::Store};
  return repairEach(module, packers, [](Instruction &packer, Bits &) {
    bool changed = false;
    for (Use &operand : packer.operands()) {
      auto *halves = dyn_cast<Constant>(operand);
      if (!halves || !halves->getType()->getScalarType()->isHalfTy() || !holdsNegativeZero(*halves))
        continue;
      hideReal(operand);
      changed = true;
    }
    return changed;
  });
}

} // namespace offlink::workarounds
