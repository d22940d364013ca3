// A function builds a large or non-trivial result at an address that its caller gives it, and that
// has the stack's type. Clang casts the destination to that type even if it is elsewhere: a
// globalized variable, a member, or the object of a `new`. Here the call goes to a copy of the
// function that takes any address.

#include "workarounds/clang/Repairs.h"

#include "workarounds/clang/FlatAddresses.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// In a member's default initialiser, `this` of such a result has the stack's type too. Clang
/// stores it as it is, into half of a pointer member.
bool widenStoredAddress(Instruction &instruction) {
  auto *store = dyn_cast<StoreInst>(&instruction);
  auto *member = store ? dyn_cast<GetElementPtrInst>(store->getPointerOperand()) : nullptr;
  if (!member || !member->getResultElementType()->isPointerTy() ||
      !store->getValueOperand()->getType()->isPointerTy() || member->getNumIndices() < 2 ||
      store->getValueOperand()->getType() == member->getResultElementType())
    return false;
  store->setOperand(0, IRBuilder<>(store).CreateAddrSpaceCast(store->getValueOperand(),
                                                              member->getResultElementType()));
  return true;
}

Outcome repairCalls(Module &module, bool isUnoptimized) {
  Flattener flattener(/*isBeforeLink=*/isUnoptimized);
  bool changed = false;
  SmallVector<Use *> destinations;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      changed |= isUnoptimized && widenStoredAddress(instruction);
      auto *call = dyn_cast<CallInst>(&instruction);
      if (call && !call->arg_empty() && call->getParamStructRetType(0) &&
          mayBeMiscast(call->getArgOperand(0)))
        destinations.push_back(&call->getArgOperandUse(0));
    }
  for (Use *destination : destinations)
    flattener.pass(*destination,
                   *flattener.undoCast(*destination, *cast<Instruction>(destination->getUser())));
  return Outcome::appliedIf(changed || !destinations.empty()) |= flattener.finish(module);
}

} // namespace

Outcome returnObjectsInPlace(Module &slice) { return repairCalls(slice, /*isUnoptimized=*/false); }
Outcome returnObjectsInPlaceWithinFile(Module &input) {
  return repairCalls(input, /*isUnoptimized=*/true);
}

} // namespace offlink::workarounds
