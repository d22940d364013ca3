// To initialise a local variable from a call, clang 23 builds the result in a temporary and copies
// its bytes, even if its class forbids that. An object that points into itself then points into the
// temporary. Here the call gets the variable.

#include "workarounds/clang/Repairs.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// The instructions that use a variable's address, other than to cast it or mark its life.
SmallVector<Instruction *> realUsersOf(AllocaInst &variable) {
  SmallVector<Instruction *> users, addresses = {&variable};
  while (!addresses.empty())
    for (User *user : addresses.pop_back_val()->users())
      if (auto *instruction = cast<Instruction>(user); !instruction->isLifetimeStartOrEnd())
        (isa<AddrSpaceCastInst>(instruction) ? addresses : users).push_back(instruction);
  return users;
}

/// The copy that takes the call's result into a variable which nothing has used yet, or null. A
/// result that may be copied as bytes has the stack's type.
MemCpyInst *findCopyOfResult(CallInst &call, const DominatorTree &dominators) {
  auto *copy = dyn_cast_or_null<MemCpyInst>(call.getNextNode());
  if (!copy || call.arg_empty() || !call.getParamStructRetType(0) ||
      call.getArgOperand(0)->getType()->getPointerAddressSpace() != 0)
    return nullptr;
  auto *temporary = dyn_cast<AllocaInst>(call.getArgOperand(0)->stripPointerCasts());
  auto *variable = dyn_cast<AllocaInst>(copy->getDest());
  bool isInitialisation = temporary && variable && copy->getSource() == temporary &&
                          realUsersOf(*temporary).size() == 2 &&
                          copy->getRawDest()->getType() == call.getArgOperand(0)->getType() &&
                          variable->getAllocatedType() == temporary->getAllocatedType() &&
                          all_of(realUsersOf(*variable), [&](Instruction *user) {
                            return user == copy || dominators.dominates(copy, user);
                          });
  return isInitialisation ? copy : nullptr;
}

} // namespace

Outcome buildResultsInVariables(Module &input) {
  SmallVector<MemCpyInst *> copies;
  for (Function &function : input) {
    if (function.isDeclaration())
      continue;
    DominatorTree dominators(function);
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction))
        if (MemCpyInst *copy = findCopyOfResult(*call, dominators))
          copies.push_back(copy);
  }
  for (MemCpyInst *copy : copies) {
    cast<CallInst>(copy->getPrevNode())->setArgOperand(0, copy->getRawDest());
    copy->eraseFromParent();
  }
  return Outcome::appliedIf(!copies.empty());
}

} // namespace offlink::workarounds
