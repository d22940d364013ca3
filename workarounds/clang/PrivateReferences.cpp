// Where a reference or a member is private to a target region or a team, clang globalizes the copy
// of its object with the size of a pointer. With offlink.cfg, source/PrivateReferenceSizes.cpp has
// put that right. Without, the object's type is gone by now, so its size is read from the uses that
// take the address for a whole object.

#include "workarounds/clang/Repairs.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Captures.h"
#include "common/ir/Globalized.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// Unoptimised code keeps a reference in a local variable, which is written once.
SmallVector<Value *> aliasesOf(CallInst &allocation) {
  SmallVector<Value *> aliases = {&allocation};
  for (size_t next = 0; next < aliases.size(); ++next)
    for (User *user : aliases[next]->users()) {
      auto *store = dyn_cast<StoreInst>(user);
      Value *variable = store ? store->getPointerOperand() : nullptr;
      if (variable && isa<AllocaInst>(variable->stripPointerCasts()) &&
          all_of(variable->users(),
                 [&](User *each) { return each == store || isa<LoadInst>(each); }))
        copy_if(variable->users(), std::back_inserter(aliases), IsaPred<LoadInst>);
    }
  return aliases;
}

uint64_t objectSizeShownBy(Use &use, ArrayRef<Capture> captures, const DataLayout &layout) {
  User *user = use.getUser();
  if (auto *member = dyn_cast<GetElementPtrInst>(user);
      member && member->getNumIndices() > 1 && match(member->getOperand(1), PatternMatch::m_Zero()))
    return layout.getTypeAllocSize(member->getSourceElementType());
  if (auto *copy = dyn_cast<MemIntrinsic>(user); copy && isa<ConstantInt>(copy->getLength()))
    return cast<ConstantInt>(copy->getLength())->getZExtValue();
  if (auto *call = dyn_cast<CallBase>(user); call && call->isArgOperand(&use))
    return call->getParamDereferenceableBytes(call->getArgOperandNo(&use));
  uint64_t bytes = 0;
  for (const Capture &capture : captures)
    if (capture.store == user && capture.parameter)
      bytes = std::max(bytes, capture.parameter->getDereferenceableBytes());
  return bytes;
}

bool enlarge(CallInst &allocation) {
  const DataLayout &layout = allocation.getModule()->getDataLayout();
  auto *size = dyn_cast<ConstantInt>(allocation.getArgOperand(0));
  if (!size || !size->equalsInt(layout.getPointerSize()))
    return false;
  SmallVector<Capture> captures = findCaptures(*allocation.getFunction());
  uint64_t bytes = 0;
  for (Value *address : aliasesOf(allocation))
    for (Use &use : address->uses())
      bytes = std::max(bytes, objectSizeShownBy(use, captures, layout));
  if (bytes <= size->getZExtValue())
    return false;
  resize(allocation, *ConstantInt::get(size->getType(), bytes));
  // OpenMPOpt would move it to the stack whether or not it fits there.
  allocation.addFnAttr(Attribute::NoBuiltin);
  return true;
}

} // namespace

Outcome enlargePrivateReferences(Module &input) {
  bool changed = false;
  // What clang outlines from a target region is named after its kernel.
  for (CallInst *allocation : findGlobalized(input))
    if (allocation->getFunction()->getName().starts_with(openmp::regionPrefix))
      changed |= enlarge(*allocation);
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
