// A region's wrapper turns each value that is captured by copy into an integer, unless it is a
// pointer. Clang overlooks references to pointers, such as those that stand for a member. It casts
// one to an integer and back, with instructions that may not do that.

#include "workarounds/clang/Repairs.h"

#include "common/abi/OpenMP.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace offlink::workarounds {

Outcome dropCastsOfReferencedPointers(Module &input) {
  if (!input.getModuleFlag(openmp::deviceModuleFlag))
    return {};
  SmallVector<Instruction *> castsBack;
  for (Function &function : input)
    for (Instruction &instruction : instructions(function))
      if (isa<AddrSpaceCastInst>(instruction) && isa<BitCastInst>(instruction.getOperand(0)) &&
          instruction.getOperand(0)->getType()->isIntegerTy())
        castsBack.push_back(&instruction);
  for (Instruction *back : castsBack) {
    auto *integer = cast<Instruction>(back->getOperand(0));
    back->replaceAllUsesWith(integer->getOperand(0));
    back->eraseFromParent();
    integer->eraseFromParent();
  }
  return Outcome::appliedIf(!castsBack.empty());
}

} // namespace offlink::workarounds
