// The runtime aligns a globalized variable like a block of the heap, although the call may promise
// more. Such a variable gets a larger block, and the first suitable address in it.

#include "workarounds/clang/Repairs.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Globalized.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

void pad(CallInst &allocation, Align alignment) {
  SmallVector<Instruction *> releases = releasesOf(allocation);
  SmallVector<Use *> uses(make_pointer_range(allocation.uses()));
  uint64_t slack = alignment.value() - openmp::heapAlignment;
  IRBuilder<> builder(&allocation);
  resize(allocation, *builder.CreateAdd(allocation.getArgOperand(0), builder.getInt64(slack)));
  allocation.removeRetAttr(Attribute::Alignment);
  allocation.addRetAttr(
      Attribute::getWithAlignment(allocation.getContext(), Align(openmp::heapAlignment)));
  builder.SetInsertPoint(allocation.getNextNode());
  Value *address =
      builder.CreateIntrinsic(Intrinsic::ptrmask, {allocation.getType(), builder.getInt64Ty()},
                              {builder.CreateConstGEP1_64(builder.getInt8Ty(), &allocation, slack),
                               builder.getInt64(-alignment.value())});
  for (Use *use : uses)
    if (!is_contained(releases, use->getUser()))
      use->set(address);
}

} // namespace

Outcome padAlignedVariables(Module &slice) {
  bool changed = false;
  for (CallInst *allocation : findGlobalized(slice))
    if (Align alignment = allocation->getRetAlign().valueOrOne();
        alignment > openmp::heapAlignment) {
      pad(*allocation, alignment);
      changed = true;
    }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
