// The back end lets one lane make a wave's atomic update if all have the same operand, and then
// hands the result round. It cannot do that with fewer than 32 bits, and crashes.

#include "workarounds/backend/Repairs.h"

#include "workarounds/backend/Bits.h"

#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome makeNarrowAtomicsPerLane(Module &module) {
  return repairEach(module, {Instruction::AtomicRMW}, [](Instruction &atomic, Bits &) {
    Value *operand = cast<AtomicRMWInst>(atomic).getValOperand();
    Type *type = operand->getType();
    if (atomic.use_empty() || !type->isIntegerTy() || type->getIntegerBitWidth() >= wordBits)
      return false;
    // A vector register may differ between lanes.
    IRBuilder<> builder(&atomic);
    Type *word = builder.getInt32Ty();
    CallInst *copy = builder.CreateCall(
        InlineAsm::get(FunctionType::get(word, word, false), "", "=v,0", /*hasSideEffects=*/false),
        builder.CreateZExt(operand, word));
    copy->setDoesNotAccessMemory();
    atomic.setOperand(1, builder.CreateTrunc(copy, type));
    return true;
  });
}

} // namespace offlink::workarounds
