#include "device/index/Inlining.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace offlink::device {
namespace {

bool decidesBranch(const Value &value, unsigned stepsLeft = 4) {
  return any_of(value.users(), [&](const User *user) {
    bool folds = isa<CastInst>(user) ||
                 (isa<BinaryOperator, CmpInst>(user) && isa<Constant>(user->getOperand(1)));
    return (cast<Instruction>(user)->isTerminator() && !isa<ReturnInst>(user)) ||
           (folds && stepsLeft > 0 && decidesBranch(*user, stepsLeft - 1));
  });
}

bool passesDecidingConstant(const CallBase &call, const Function &callee) {
  return any_of(zip(call.args(), callee.args()), [](const auto &pair) {
    return isa<ConstantData>(std::get<0>(pair)) && decidesBranch(std::get<1>(pair));
  });
}

bool isFree(const Instruction &instruction) {
  if (const auto *address = dyn_cast<GetElementPtrInst>(&instruction))
    return address->hasAllConstantIndices();
  if (instruction.isTerminator())
    return instruction.getNumSuccessors() < 2;
  return isa<PHINode, BitCastInst, TruncInst, AllocaInst, ExtractValueInst>(instruction) ||
         instruction.isLifetimeStartOrEnd() || instruction.isDebugOrPseudoInst();
}

} // namespace

uint64_t estimateInlineCost(const Function &function) {
  uint64_t cost = count_if(instructions(function), std::not_fn(isFree));
  // The inliner allows half as much again for one block, and about as much for `inline`.
  if (function.size() == 1)
    cost = cost * 2 / 3;
  return function.hasFnAttribute(Attribute::InlineHint) ? cost * 225 / 325 : cost;
}

DenseSet<const Function *> findEagerlyInlined(const Module &input) {
  DenseSet<const Function *> found;
  SetVector<const Value *> toStack;
  for (const Function &function : input)
    for (const Instruction &instruction : instructions(function)) {
      const auto *call = dyn_cast<CallBase>(&instruction);
      const Function *callee = call ? call->getCalledFunction() : nullptr;
      if (callee && passesDecidingConstant(*call, *callee))
        found.insert(callee);
      if (isa<AllocaInst>(instruction))
        toStack.insert(&instruction);
    }
  for (size_t next = 0; next < toStack.size(); ++next)
    for (const Use &use : toStack[next]->uses()) {
      const auto *call = dyn_cast<CallBase>(use.getUser());
      const Function *callee = call ? call->getCalledFunction() : nullptr;
      if (callee && use.getOperandNo() < callee->arg_size()) {
        found.insert(callee);
        toStack.insert(callee->getArg(use.getOperandNo()));
      } else if (use.getUser()->getType()->isPointerTy()) {
        // That includes loads, as a closure holds pointers to its caller's variables.
        toStack.insert(use.getUser());
      }
    }
  return found;
}

} // namespace offlink::device
