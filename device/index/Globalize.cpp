// Clang globalizes only the named local variables that it sees a region capture. A temporary, a
// by-value parameter or the object of a member function stays on the stack, which each thread has
// for itself, so the region's changes are lost. Here each captured address is followed back,
// through the callers in this input, to the object.
//
// An object that the region only reads is left alone: in an SPMDized kernel every thread builds its
// own copy, which costs no LDS.

#include "device/index/Globalize.h"

#include "common/abi/OpenMP.h"
#include "device/index/OpenMPKernel.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace offlink::device {
namespace {

SmallVector<CallInst *> callsIn(Function &function, function_ref<bool(StringRef)> isWanted) {
  SmallVector<CallInst *> calls;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallInst>(&instruction);
        call && call->getCalledFunction() && isWanted(call->getCalledFunction()->getName()))
      calls.push_back(call);
  return calls;
}

bool isFork(StringRef name) {
  const auto *entry = openmp::EntryPoint::find(name);
  return entry && entry->is(openmp::EntryPoint::Forks);
}

/// Those that a team's main thread may run while the others wait.
SetVector<Function *> findSequentialFunctions(Module &input) {
  SetVector<Function *> found;
  for (Function &function : input)
    if (function.hasFnAttribute(openmp::kernelAttribute) ? isGenericKernel(function)
                                                         : !function.hasLocalLinkage())
      found.insert(&function);
  for (size_t next = 0; next < found.size(); ++next)
    for (CallInst *call : callsIn(*found[next], [](StringRef) { return true; }))
      found.insert(call->getCalledFunction());
  return found;
}

/// A team with `num_threads` may run in a generic kernel, where even reading needs a shared object.
void addCapturedAddresses(CallInst &fork, SetVector<const Value *> &addresses) {
  const DataLayout &layout = fork.getModule()->getDataLayout();
  const Value *list = fork.getArgOperand(openmp::forkCaptures)->stripPointerCasts();
  const auto *region = dyn_cast<Function>(fork.getArgOperand(openmp::forkRegion));
  const auto *threads = dyn_cast<ConstantInt>(fork.getArgOperand(openmp::forkThreadCount));
  bool isWholeTeam = threads && threads->getSExtValue() == openmp::defaultThreadCount;
  for (Instruction &instruction : instructions(*fork.getFunction())) {
    auto *store = dyn_cast<StoreInst>(&instruction);
    int64_t offset = 0;
    if (!store || !store->getValueOperand()->getType()->isPointerTy() ||
        GetPointerBaseWithConstantOffset(store->getPointerOperand(), offset, layout) != list)
      continue;
    uint64_t parameter = openmp::firstCapturedParameter + offset / layout.getPointerSize();
    if (!isWholeTeam || !region || parameter >= region->arg_size() ||
        !region->getArg(parameter)->onlyReadsMemory())
      addresses.insert(store->getValueOperand());
  }
}

SetVector<AllocaInst *> findObjects(SetVector<const Value *> addresses) {
  SetVector<AllocaInst *> locals;
  for (size_t next = 0; next < addresses.size(); ++next) {
    SmallVector<const Value *> objects;
    getUnderlyingObjects(addresses[next], objects);
    for (const Value *object : objects) {
      if (const auto *local = dyn_cast<AllocaInst>(object))
        locals.insert(const_cast<AllocaInst *>(local));
      if (const auto *parameter = dyn_cast<Argument>(object))
        for (const User *user : parameter->getParent()->users())
          if (const auto *call = dyn_cast<CallBase>(user);
              call && call->getCalledFunction() == parameter->getParent())
            addresses.insert(call->getArgOperand(parameter->getArgNo()));
    }
  }
  return locals;
}

/// Whether each use of an address on the stack could take a flat one instead.
bool canBeFlat(const Value &address) {
  return address.getType()->getPointerAddressSpace() == 0 ||
         all_of(address.users(), [&](const User *user) {
           if (isa<GetElementPtrInst>(user))
             return canBeFlat(*user);
           return isa<AddrSpaceCastInst, LoadInst, MemIntrinsic>(user) ||
                  cast<Instruction>(user)->isLifetimeStartOrEnd() ||
                  (isa<StoreInst>(user) && user->getOperand(0) != &address);
         });
}

/// Such an intrinsic is named after its pointers' types.
void redeclare(MemIntrinsic &call) {
  IRBuilder<> builder(&call);
  SmallVector<Value *> arguments(call.args());
  Value *redeclared =
      builder.CreateIntrinsic(builder.getVoidTy(), call.getIntrinsicID(), arguments);
  cast<CallInst>(redeclared)->setAttributes(call.getAttributes());
  call.eraseFromParent();
}

void replaceByFlat(Instruction &address, Value &flat) {
  while (!address.use_empty()) {
    auto *user = cast<Instruction>(address.user_back());
    if (user->isLifetimeStartOrEnd()) {
      user->eraseFromParent();
    } else if (isa<AddrSpaceCastInst>(user) && user->getType() == flat.getType()) {
      user->replaceAllUsesWith(&flat);
      user->eraseFromParent();
    } else if (auto *member = dyn_cast<GetElementPtrInst>(user)) {
      SmallVector<Value *> indices(member->indices());
      replaceByFlat(*member,
                    *IRBuilder<>(member).CreateGEP(member->getSourceElementType(), &flat, indices));
    } else {
      user->replaceUsesOfWith(&address, &flat);
      if (auto *copy = dyn_cast<MemIntrinsic>(user))
        redeclare(*copy);
    }
  }
  address.eraseFromParent();
}

/// A kernel may allocate only once the runtime has let its main thread through. Null in doubt.
BasicBlock *startOfUserCode(Function &function) {
  if (!function.hasFnAttribute(openmp::kernelAttribute))
    return &function.getEntryBlock();
  Instruction *branch = function.getEntryBlock().getTerminator();
  bool isConditional = branch->getNumSuccessors() == 2 && !isa<SwitchInst>(branch);
  auto *test = isConditional ? dyn_cast<ICmpInst>(branch->getOperand(0)) : nullptr;
  auto *start = test ? dyn_cast<CallInst>(test->getOperand(0)) : nullptr;
  return start && start->getCalledOperand()->getName() == openmp::initializeKernel &&
                 test->getPredicate() == ICmpInst::ICMP_EQ &&
                 branch->getSuccessor(0)->getSinglePredecessor()
             ? branch->getSuccessor(0)
             : nullptr;
}

/// Moves what the entry block does with the object to `place`.
void sinkUses(AllocaInst &local, Instruction &place) {
  SmallPtrSet<const Value *, 8> moved = {&local};
  for (Instruction &instruction : make_early_inc_range(*local.getParent()))
    if (any_of(instruction.operands(), [&](const Value *each) { return moved.contains(each); })) {
      moved.insert(&instruction);
      instruction.moveBefore(*place.getParent(), place.getIterator());
    }
}

/// The runtime's allocations form a stack, so this one comes first and is released last.
void globalize(AllocaInst &local) {
  Function &function = *local.getFunction();
  Module &input = *function.getParent();
  BasicBlock *start = startOfUserCode(function);
  if (!start || !local.isStaticAlloca() || !canBeFlat(local) ||
      local.getAlign() > openmp::heapAlignment)
    return;
  IRBuilder<> builder(start, start->getFirstInsertionPt());
  if (DISubprogram *scope = function.getSubprogram())
    builder.SetCurrentDebugLocation(DILocation::get(input.getContext(), 0, 0, scope));
  Type *pointer = builder.getPtrTy(), *size = builder.getInt64Ty();
  Value *bytes = builder.getInt64(*local.getAllocationSize(input.getDataLayout()));
  CallInst *object =
      builder.CreateCall(input.getOrInsertFunction(openmp::allocateShared, pointer, size), bytes);
  object->addRetAttr(Attribute::getWithAlignment(input.getContext(), Align(openmp::heapAlignment)));

  SmallVector<Instruction *> ends;
  if (start->isEntryBlock()) {
    for (BasicBlock &block : function)
      if (isa<ReturnInst>(block.getTerminator()))
        ends.push_back(block.getTerminator());
  } else {
    sinkUses(local, *object->getNextNode());
    append_range(ends, callsIn(function, [](StringRef name) { return name == openmp::endKernel; }));
  }
  for (Instruction *end : ends)
    IRBuilder<>(end)
        .CreateCall(
            input.getOrInsertFunction(openmp::freeShared, builder.getVoidTy(), pointer, size),
            {object, bytes})
        ->setDebugLoc(object->getDebugLoc());
  replaceByFlat(local, *object);
}

} // namespace

void globalizeSharedObjects(Module &input) {
  if (none_of(input, [](const Function &f) { return f.isDeclaration() && isFork(f.getName()); }))
    return;
  SetVector<Function *> sequential = findSequentialFunctions(input);
  SetVector<const Value *> addresses;
  for (Function *function : sequential)
    for (CallInst *fork : callsIn(*function, isFork))
      if (fork->arg_size() > openmp::forkCaptures)
        addCapturedAddresses(*fork, addresses);
  for (AllocaInst *local : findObjects(std::move(addresses)))
    if (sequential.contains(local->getFunction()))
      globalize(*local);
}

} // namespace offlink::device
