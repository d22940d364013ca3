// At -O0, a 16-bit multiplication with a test for overflow is done in 32 bits, and the test looks
// at the upper word of that product instead of the upper half.

#include "workarounds/backend/Bits.h"
#include "workarounds/backend/Repairs.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome widenOverflowingProducts(Module &module) {
  return repairEach(module, {Instruction::Call}, [](Instruction &instruction, Bits &) {
    auto *call = dyn_cast<WithOverflowInst>(&instruction);
    if (!call || call->getBinaryOp() != Instruction::Mul || !call->getFunction()->hasOptNone() ||
        call->getLHS()->getType()->getScalarSizeInBits() > 16)
      return false;
    IRBuilder<> builder(call);
    Type *type = call->getLHS()->getType();
    auto widen = [&](Value *number) {
      return builder.CreateIntCast(number, type->getWithNewBitWidth(32), call->isSigned());
    };
    Value *left = widen(call->getLHS());
    Value *exact = builder.CreateMul(left, widen(call->getRHS()));
    Value *wrapped = builder.CreateTrunc(exact, type);
    Value *overflows = builder.CreateICmpNE(exact, widen(wrapped));
    Value *pair = builder.CreateInsertValue(PoisonValue::get(call->getType()), wrapped, 0);
    call->replaceAllUsesWith(builder.CreateInsertValue(pair, overflows, 1));
    call->eraseFromParent();
    return true;
  });
}

} // namespace offlink::workarounds
