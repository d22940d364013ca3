// Where a reference or a member is private to a team, clang globalizes the copy of its object with
// the size of a pointer. The object's type is gone by now, so its size is read from how the address
// is used. Too large a guess only wastes memory.

#include "common/ir/PrivateReferences.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Captures.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace offlink {
namespace {

/// Follows one allocation's address through its function.
class Extent {
public:
  Extent(CallInst &allocation, ArrayRef<Capture> captures)
      : layout(allocation.getModule()->getDataLayout()), captures(captures) {
    offsets[&allocation] = 0;
    for (size_t next = 0; next < offsets.size(); ++next) {
      auto [address, offset] = offsets.begin()[next];
      for (Use &use : address->uses()) {
        bytes = std::max(bytes, offset + static_cast<int64_t>(bytesNeededBy(use)));
        follow(use, offset);
      }
    }
  }

  int64_t bytes = 0;

private:
  uint64_t bytesNeededBy(Use &use) const {
    User *user = use.getUser();
    if (auto *member = dyn_cast<GetElementPtrInst>(user))
      return layout.getTypeAllocSize(member->getSourceElementType());
    if (auto *copy = dyn_cast<MemIntrinsic>(user); copy && isa<ConstantInt>(copy->getLength()))
      return cast<ConstantInt>(copy->getLength())->getZExtValue();
    if (auto *call = dyn_cast<CallBase>(user); call && call->isArgOperand(&use))
      return call->getParamDereferenceableBytes(call->getArgOperandNo(&use));
    if (getLoadStorePointerOperand(user) == use)
      return layout.getTypeStoreSize(getLoadStoreType(user));
    uint64_t inRegions = 0;
    for (const Capture &capture : captures)
      if (capture.store == user && capture.parameter)
        inRegions = std::max(inRegions, capture.parameter->getDereferenceableBytes());
    return inRegions;
  }

  void follow(Use &use, int64_t offset) {
    User *user = use.getUser();
    if (auto *member = dyn_cast<GetElementPtrInst>(user)) {
      APInt step(layout.getIndexTypeSizeInBits(member->getType()), 0);
      if (member->accumulateConstantOffset(layout, step))
        offsets.insert({member, offset + step.getSExtValue()});
    } else if (isa<AddrSpaceCastInst>(user)) {
      offsets.insert({user, offset});
    } else if (auto *store = dyn_cast<StoreInst>(user);
               store && store->getValueOperand() == use &&
               isa<AllocaInst>(store->getPointerOperand()->stripPointerCasts())) {
      // Unoptimised code keeps the reference in a local variable.
      for (User *reader : store->getPointerOperand()->users())
        if (isa<LoadInst>(reader) && reader->getType()->isPointerTy())
          offsets.insert({reader, offset});
    }
  }

  const DataLayout &layout;
  ArrayRef<Capture> captures;
  MapVector<Value *, int64_t> offsets;
};

bool calls(const Value &value, StringRef name, unsigned arguments) {
  const auto *call = dyn_cast<CallInst>(&value);
  return call && call->getCalledOperand()->getName() == name && call->arg_size() == arguments;
}

void resize(CallInst &allocation, uint64_t bytes) {
  Constant *size = ConstantInt::get(allocation.getArgOperand(0)->getType(), bytes);
  allocation.setArgOperand(0, size);
  for (User *user : allocation.users())
    if (calls(*user, openmp::freeShared, 2))
      user->setOperand(1, size);
}

} // namespace

bool enlargePrivateReferences(Module &input) {
  if (!input.getModuleFlag(openmp::deviceModuleFlag))
    return false;
  bool changed = false;
  int64_t pointerBytes = input.getDataLayout().getPointerSize();
  for (Function &function : input) {
    SmallVector<CallInst *> allocations;
    for (Instruction &instruction : instructions(function))
      if (calls(instruction, openmp::allocateShared, 1))
        if (const auto *size = dyn_cast<ConstantInt>(instruction.getOperand(0));
            size && size->equalsInt(pointerBytes))
          allocations.push_back(cast<CallInst>(&instruction));
    if (allocations.empty())
      continue;
    SmallVector<Capture> captures = findCaptures(function);
    for (CallInst *allocation : allocations)
      if (int64_t bytes = Extent(*allocation, captures).bytes; bytes > pointerBytes) {
        resize(*allocation, bytes);
        changed = true;
      }
  }
  return changed;
}

} // namespace offlink
