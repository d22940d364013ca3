// The back end turns `(x + y) + 0 + carry` into one addition of x, y and the carry. That has the
// same sum, but it also carries out where `x + y` wraps. Subtraction is alike. The zero is the
// upper word of a small 64-bit operand, or stands beside a 32-bit operand that is itself a carry.

#include "workarounds/backend/Repairs.h"

#include "workarounds/backend/Bits.h"

#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// Whether the back end may compute this sum or difference together with its carry.
bool yieldsCarry(const Instruction &operation) {
  if (const auto *call = dyn_cast<IntrinsicInst>(&operation))
    return is_contained({Intrinsic::uadd_sat, Intrinsic::usub_sat, Intrinsic::uadd_with_overflow,
                         Intrinsic::usub_with_overflow},
                        call->getIntrinsicID());
  auto isOwn = [&](const Value *value) {
    return value == &operation || is_contained(operation.operands(), value);
  };
  // It finds the carry in a comparison with an operand, which for a constant may be rewritten.
  auto testsCarry = [&](const User *user) {
    const auto *test = dyn_cast<ICmpInst>(user);
    if (!test || test->isSigned())
      return false;
    const auto *limit = dyn_cast<ConstantInt>(test->getOperand(1));
    const auto *step = dyn_cast<ConstantInt>(operation.getOperand(1));
    if (!limit || !step)
      return !test->isEquality() && all_of(test->operands(), isOwn);
    const APInt &bound = limit->getValue(), &amount = step->getValue();
    return test->isEquality() ? amount.abs().isOne() && (bound.isZero() || bound.isAllOnes())
                              : bound == amount || bound == -amount || bound == ~amount;
  };
  auto hasTest = [&](const Value *value) {
    return !isa<Constant>(value) && any_of(value->users(), testsCarry);
  };
  return is_contained({Instruction::Add, Instruction::Sub}, operation.getOpcode()) &&
         (hasTest(&operation) || hasTest(operation.getOperand(0)));
}

bool mayEndInPlainSum(const Value &value) {
  const auto *source = dyn_cast<Instruction>(&value);
  return source && !isa<LoadInst, PHINode, ZExtInst>(source) && !yieldsCarry(*source);
}

bool mayLeaveZero(const Value &operand, Bits &bits) {
  if (operand.getType()->getScalarSizeInBits() == wordBits)
    return !isa<Constant>(operand) && bits.unsignedWidth(&operand) <= 1;
  return bits.mayProveEqual(&operand, wordBits, 2 * wordBits);
}

} // namespace

Outcome keepCarries(Module &module) {
  return repairEach(module, {Instruction::Add, Instruction::Sub, Instruction::Call},
                    [](Instruction &operation, Bits &bits) {
                      unsigned width = operation.getOperand(0)->getType()->getScalarSizeInBits();
                      if ((width != wordBits && width != 2 * wordBits) || !yieldsCarry(operation))
                        return false;
                      for (unsigned small : {1, 0})
                        if (mayEndInPlainSum(*operation.getOperand(1 - small)) &&
                            mayLeaveZero(*operation.getOperand(small), bits)) {
                          hide(operation.getOperandUse(small), width);
                          return true;
                        }
                      return false;
                    });
}

} // namespace offlink::workarounds
