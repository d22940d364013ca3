#include "workarounds/clang/VariableNotes.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Calls.h"
#include "common/ir/Globalized.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// Zero if the annotation is of another kind.
uint64_t amountOf(const CallInst &annotation, StringRef kind) {
  StringRef text;
  uint64_t amount = 0;
  return getConstantStringInfo(annotation.getArgOperand(1), text) && text.consume_front(kind) &&
                 !text.getAsInteger(10, amount)
             ? amount
             : 0;
}

void correct(CallInst &allocation, uint64_t bytes, uint64_t alignment) {
  if (alignment > allocation.getRetAlign().valueOrOne().value()) {
    allocation.removeRetAttr(Attribute::Alignment);
    allocation.addRetAttr(Attribute::getWithAlignment(allocation.getContext(), Align(alignment)));
  }
  if (bytes != 0) {
    resize(allocation, *ConstantInt::get(allocation.getArgOperand(0)->getType(), bytes));
    // OpenMPOpt would move it to the stack whether or not it fits there.
    allocation.addFnAttr(Attribute::NoBuiltin);
  }
}

void eraseWithItsTexts(CallInst &annotation) {
  SmallPtrSet<Value *, 2> texts = {annotation.getArgOperand(1)->stripPointerCasts(),
                                   annotation.getArgOperand(2)->stripPointerCasts()};
  annotation.eraseFromParent();
  for (Value *text : texts)
    if (auto *variable = dyn_cast<GlobalVariable>(text); variable && variable->hasZeroLiveUses()) {
      variable->removeDeadConstantUsers();
      variable->eraseFromParent();
    }
}

} // namespace

bool applyVariableNotes(Module &module) {
  bool found = false;
  for (Function &function : module) {
    if (function.getIntrinsicID() != Intrinsic::var_annotation)
      continue;
    for (CallInst *annotation : findCallsOf(module, function.getName())) {
      uint64_t bytes = amountOf(*annotation, bytesNote);
      uint64_t alignment = amountOf(*annotation, alignmentNote);
      if (bytes == 0 && alignment == 0)
        continue;
      if (Value *address = annotation->getArgOperand(0)->stripPointerCasts();
          isCallOf(*address, openmp::allocateShared))
        correct(*cast<CallInst>(address), bytes, alignment);
      eraseWithItsTexts(*annotation);
      found = true;
    }
  }
  return found;
}

} // namespace offlink::workarounds
