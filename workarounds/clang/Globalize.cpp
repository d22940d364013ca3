#include "workarounds/clang/Globalize.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Calls.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// A kernel may allocate only once the runtime has let its main thread through. Null in doubt.
BasicBlock *startOfUserCode(Function &function) {
  // With -g, the kernel's body is a function of its own.
  if (!function.hasFnAttribute(openmp::kernelAttribute) &&
      findCalls(function, [](StringRef name) { return name == openmp::initializeKernel; }).empty())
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

/// Inlining a call splits its block, and a local variable behind it would then be allocated at run
/// time, which LLVM 19 gets wrong.
BasicBlock::iterator behindLocals(BasicBlock &block) {
  BasicBlock::iterator place = block.getFirstNonPHIOrDbgOrAlloca();
  for (Instruction &instruction : make_early_inc_range(make_range(place, block.end())))
    if (auto *local = dyn_cast<AllocaInst>(&instruction); local && local->isStaticAlloca())
      local->moveBefore(block, place);
  return place;
}

AllocaInst &copyToLocal(Argument &parameter) {
  IRBuilder<> builder(&parameter.getParent()->getEntryBlock().front());
  AllocaInst *local = builder.CreateAlloca(parameter.getParamByValType());
  local->setAlignment(std::max(local->getAlign(), parameter.getParamAlign().valueOrOne()));
  builder.SetInsertPoint(local->getParent(), behindLocals(*local->getParent()));
  parameter.replaceAllUsesWith(builder.CreateAddrSpaceCast(local, parameter.getType()));
  builder.CreateMemCpy(
      local, local->getAlign(), &parameter, Align(),
      parameter.getPassPointeeByValueCopySize(local->getModule()->getDataLayout()));
  return *local;
}

/// The runtime's allocations form a stack, so this one comes first and is released last.
Outcome globalizeLocal(AllocaInst &local, Flattener &flattener) {
  Function &function = *local.getFunction();
  Module &input = *function.getParent();
  BasicBlock *start = startOfUserCode(function);
  if (!start || !local.isStaticAlloca())
    return Outcome::cannotBeApplied(
        local,
        "other threads may use memory from alloca, which they cannot reach; use malloc instead");
  IRBuilder<> builder(start, behindLocals(*start));
  if (DISubprogram *scope = function.getSubprogram())
    builder.SetCurrentDebugLocation(DILocation::get(input.getContext(), 0, 0, scope));
  Type *pointer = builder.getPtrTy(), *size = builder.getInt64Ty();
  uint64_t alignment = local.getAlign().value();
  uint64_t slack = alignment - std::min<uint64_t>(alignment, openmp::heapAlignment);
  Value *bytes = builder.getInt64(*local.getAllocationSize(input.getDataLayout()) + slack);
  CallInst *object =
      builder.CreateCall(input.getOrInsertFunction(openmp::allocateShared, pointer, size), bytes);
  object->addRetAttr(Attribute::getWithAlignment(input.getContext(), Align(openmp::heapAlignment)));
  Instruction *address = object;
  if (slack != 0)
    address = cast<Instruction>(
        builder.CreateIntrinsic(Intrinsic::ptrmask, {pointer, size},
                                {builder.CreateConstGEP1_64(builder.getInt8Ty(), object, slack),
                                 builder.getInt64(-alignment)}));

  SmallVector<Instruction *> ends;
  if (start->isEntryBlock()) {
    for (BasicBlock &block : function)
      if (CallInst *jump = block.getTerminatingMustTailCall())
        ends.push_back(jump);
      else if (isa<ReturnInst>(block.getTerminator()))
        ends.push_back(block.getTerminator());
  } else {
    sinkUses(local, *address->getNextNode());
    append_range(ends,
                 findCalls(function, [](StringRef name) { return name == openmp::endKernel; }));
  }
  for (Instruction *end : ends)
    IRBuilder<>(end)
        .CreateCall(
            input.getOrInsertFunction(openmp::freeShared, builder.getVoidTy(), pointer, size),
            {object, bytes})
        ->setDebugLoc(object->getDebugLoc());
  return flattener.replace(local, *address);
}

} // namespace

Outcome globalize(ArrayRef<Value *> objects, Module &module, Flattener &flattener) {
  Outcome outcome;
  for (Value *object : objects)
    outcome |= globalizeLocal(isa<Argument>(object) ? copyToLocal(*cast<Argument>(object))
                                                    : *cast<AllocaInst>(object),
                              flattener);
  return outcome |= flattener.finish(module);
}

} // namespace offlink::workarounds
