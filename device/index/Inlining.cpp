#include "device/index/Inlining.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace offlink::device {
namespace {

bool decidesBranch(const Argument &parameter) {
  return any_of(parameter.users(), [](const User *user) {
    return isa<SwitchInst>(user) || (isa<ICmpInst>(user) && isa<Constant>(user->getOperand(1)));
  });
}

bool passesDecidingConstant(const CallBase &call, const Function &callee) {
  return any_of(zip(call.args(), callee.args()), [](const auto &pair) {
    return isa<ConstantData>(std::get<0>(pair)) && decidesBranch(std::get<1>(pair));
  });
}

} // namespace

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
