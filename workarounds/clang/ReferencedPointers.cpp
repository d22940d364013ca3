// A region's wrapper turns each value that is captured by copy into an integer, unless it is a
// pointer. Clang overlooks references to pointers, such as those that stand for a member. It casts
// one to an integer and back, with instructions that may not do that.

#include "workarounds/clang/Repairs.h"

#include "common/abi/OpenMP.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// From LLVM 23 on, the reference to such a pointer's private copy has the stack's type, and
/// fills half of its variable.
bool widenStoredReference(Instruction &instruction) {
  auto *store = dyn_cast<StoreInst>(&instruction);
  if (!store || !isa<AllocaInst>(store->getValueOperand()))
    return false;
  auto *variable = dyn_cast<AllocaInst>(store->getPointerOperand()->stripPointerCasts());
  Type *flat = PointerType::getUnqual(store->getContext());
  if (!variable || variable->getAllocatedType() != flat ||
      store->getValueOperand()->getType() == flat)
    return false;
  store->setOperand(0, IRBuilder<>(store).CreateAddrSpaceCast(store->getValueOperand(), flat));
  return true;
}

} // namespace

Outcome dropCastsOfReferencedPointers(Module &input) {
  if (!input.getModuleFlag(openmp::deviceModuleFlag))
    return {};
  SmallVector<Instruction *> castsBack;
  bool changed = false;
  for (Function &function : input)
    for (Instruction &instruction : instructions(function)) {
      changed |= widenStoredReference(instruction);
      if (isa<AddrSpaceCastInst>(instruction) && isa<BitCastInst>(instruction.getOperand(0)) &&
          instruction.getOperand(0)->getType()->isIntegerTy())
        castsBack.push_back(&instruction);
    }
  for (Instruction *back : castsBack) {
    auto *integer = cast<Instruction>(back->getOperand(0));
    back->replaceAllUsesWith(integer->getOperand(0));
    back->eraseFromParent();
    integer->eraseFromParent();
  }
  return Outcome::appliedIf(changed || !castsBack.empty());
}

} // namespace offlink::workarounds
