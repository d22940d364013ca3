// A large structure is passed as a pointer into the stack. For a C argument such as `*p` or a
// global variable, clang makes no copy there: it casts the object's address to the stack's address
// space, which gives garbage. Calls get the copy here. Where the callee was already inlined, its
// reads go through the original address again.

#include "workarounds/clang/Repairs.h"

#include "workarounds/clang/FlatAddresses.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

bool isPassedByValue(const Use &pointer) {
  const auto *call = dyn_cast<CallInst>(pointer.getUser());
  return call && call->isArgOperand(&pointer) &&
         (call->isByValArgument(pointer.getOperandNo()) ||
          call->getAttributes().getParamByRefType(pointer.getOperandNo()));
}

bool isRead(const Use &pointer) {
  const auto *copy = dyn_cast<MemTransferInst>(pointer.getUser());
  return copy ? &pointer == &copy->getRawSourceUse() : isa<LoadInst>(pointer.getUser());
}

void replaceSource(MemTransferInst &copy, Value *source) {
  IRBuilder<>(&copy).CreateMemTransferInst(copy.getIntrinsicID(), copy.getRawDest(),
                                           copy.getDestAlign(), source, copy.getSourceAlign(),
                                           copy.getLength(), copy.isVolatile());
  copy.eraseFromParent();
}

} // namespace

Outcome repairByValueArguments(Module &slice) {
  SmallVector<Use *> pointers;
  for (Function &function : slice)
    for (Instruction &instruction : instructions(function))
      for (Use &operand : instruction.operands())
        if ((isRead(operand) || isPassedByValue(operand)) && mayBeMiscast(operand))
          pointers.push_back(&operand);
  Flattener flattener;
  for (Use *pointer : pointers) {
    auto *user = cast<Instruction>(pointer->getUser());
    Value *flat = flattener.undoCast(*pointer, *user);
    if (auto *copy = dyn_cast<MemTransferInst>(user))
      replaceSource(*copy, flat);
    else if (isa<LoadInst>(user))
      pointer->set(flat);
    else
      flattener.pass(*pointer, *flat);
  }
  return Outcome::appliedIf(!pointers.empty()) |= flattener.finish(slice);
}

} // namespace offlink::workarounds
