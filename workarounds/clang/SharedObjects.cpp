// Clang globalizes only the named local variables that it sees a region capture. A temporary, a
// by-value parameter or the object of a member function stays on the stack, which each thread has
// for itself, so the region's changes are lost. Here each captured address is followed back,
// through the callers in this input, to the object.
//
// An object that regions only read is marked so. It may go back to the stack if its kernel is
// SPMDized, as every thread then builds its own copy.

#include "workarounds/clang/SharedObjects.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Calls.h"
#include "common/ir/Captures.h"
#include "common/ir/OpenMPKernel.h"
#include "workarounds/clang/Repairs.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

constexpr StringLiteral mark = "offlink-captured", onlyRead = "read";

/// Those that a team's main thread may run while the others wait.
SetVector<Function *> findSequentialFunctions(Module &input) {
  SetVector<Function *> found;
  for (Function &function : input)
    if (function.hasFnAttribute(openmp::kernelAttribute) ? isGenericKernel(function)
                                                         : !function.hasLocalLinkage())
      found.insert(&function);
  for (size_t next = 0; next < found.size(); ++next)
    for (CallInst *call : findCalls(*found[next], [](StringRef) { return true; }))
      found.insert(call->getCalledFunction());
  return found;
}

struct Captures {
  SetVector<const Value *> all, written;
};

void addCapturedAddresses(Function &function, Captures &captures) {
  for (auto [store, parameter] : findCaptures(function)) {
    captures.all.insert(store->getValueOperand());
    if (!parameter || !parameter->onlyReadsMemory())
      captures.written.insert(store->getValueOperand());
  }
}

/// The stores and calls that get the address of the object or of a member.
SmallVector<const Use *> findWriters(const Value &object) {
  SmallVector<const Use *> writers;
  SetVector<const Value *> parts;
  parts.insert(&object);
  for (size_t next = 0; next < parts.size(); ++next)
    for (const Use &use : parts[next]->uses()) {
      const User *user = use.getUser();
      if (isa<GetElementPtrInst, AddrSpaceCastInst>(user))
        parts.insert(user);
      else if (isa<CallBase>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1))
        writers.push_back(&use);
    }
  return writers;
}

/// Adds the pointers that may be put into the object: by a store, a copy or a constructor.
void addMemberPointers(const Value &object, SetVector<const Value *> &addresses) {
  for (const Use *writer : findWriters(object))
    for (const Value *operand : writer->getUser()->operands())
      if (operand->getType()->isPointerTy())
        addresses.insert(operand);
}

/// A function that passes its argument on to a region keeps the address; a constructor does not.
bool mayConstruct(const CallBase &call, unsigned argument) {
  const Function *callee = call.getCalledFunction();
  return argument < call.arg_size() && !call.onlyReadsMemory(argument) &&
         (!callee || !callee->hasExactDefinition() || call.doesNotCapture(argument));
}

/// Adds what the object's members point to, like a lambda's captures by reference. A region may
/// write those although it only reads the object.
void addReferents(const Value &object, SetVector<const Value *> &addresses) {
  for (const Use *writer : findWriters(object)) {
    SmallVector<const Value *> kept;
    const auto *call = dyn_cast<CallBase>(writer->getUser());
    if (!call)
      kept.push_back(writer->getUser()->getOperand(0));
    else if (mayConstruct(*call, writer->getOperandNo()))
      for (const Use &argument : call->args())
        if (&argument != writer && !call->doesNotCapture(argument.getOperandNo()))
          kept.push_back(argument);
    for (const Value *value : kept)
      if (value->getType()->isPointerTy())
        addresses.insert(value);
  }
}

/// Clang globalizes a named pointer or lambda, but not what it points to, so those count too.
bool isLocalObject(const Value &value) {
  const auto *call = dyn_cast<CallInst>(&value);
  return call ? call->getCalledOperand()->getName() == openmp::allocateShared
              : isa<AllocaInst>(value);
}

SetVector<const Value *> findObjects(SetVector<const Value *> addresses, bool throughMembers) {
  SetVector<const Value *> locals;
  for (size_t next = 0; next < addresses.size(); ++next) {
    SmallVector<const Value *> objects;
    getUnderlyingObjects(addresses[next], objects);
    for (const Value *object : objects) {
      if (isLocalObject(*object) && locals.insert(object) && throughMembers)
        addMemberPointers(*object, addresses);
      // The region may have been given a pointer that was read from a larger object.
      if (const auto *load = dyn_cast<LoadInst>(object); load && throughMembers)
        addresses.insert(load->getPointerOperand());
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
bool canBeFlat(const AllocaInst &local) {
  SetVector<const Value *> addresses;
  if (local.getAddressSpace() != 0)
    addresses.insert(&local);
  for (size_t next = 0; next < addresses.size(); ++next)
    for (const User *user : addresses[next]->users())
      if (isa<GetElementPtrInst, SelectInst, PHINode>(user))
        addresses.insert(user);
      else if (!isa<AddrSpaceCastInst, LoadInst, MemIntrinsic, ICmpInst>(user) &&
               !cast<Instruction>(user)->isLifetimeStartOrEnd() &&
               !(isa<StoreInst>(user) && user->getOperand(0) != addresses[next]))
        return false;
  return true;
}

/// For a choice or comparison of addresses on the stack: makes all of them flat.
void flattenOperands(Instruction &user, const Value &address, Value &flat) {
  auto *phi = dyn_cast<PHINode>(&user);
  for (Use &operand : user.operands()) {
    if (operand->getType() != address.getType())
      continue;
    IRBuilder<> builder(phi ? phi->getIncomingBlock(operand)->getTerminator() : &user);
    Value *replacement =
        operand == &address ? &flat : builder.CreateAddrSpaceCast(operand, flat.getType());
    // A block that is listed twice must give one value.
    for (Use &other : user.operands())
      if (phi && phi->getIncomingBlock(other) == phi->getIncomingBlock(operand))
        other.set(replacement);
    operand.set(replacement);
  }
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
      Value *flatMember =
          IRBuilder<>(member).CreateGEP(member->getSourceElementType(), &flat, indices);
      member->dropAllReferences();
      replaceByFlat(*member, *flatMember);
    } else if (isa<ICmpInst>(user)) {
      flattenOperands(*user, address, flat);
    } else if (isa<SelectInst, PHINode>(user)) {
      Instruction *choice = IRBuilder<>(user).Insert(user->clone());
      user->dropAllReferences();
      choice->mutateType(flat.getType());
      flattenOperands(*choice, address, flat);
      replaceByFlat(*user, *choice);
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

/// The runtime's allocations form a stack, so this one comes first and is released last.
void globalize(AllocaInst &local, bool isWritten) {
  Function &function = *local.getFunction();
  Module &input = *function.getParent();
  BasicBlock *start = startOfUserCode(function);
  if (!start || !local.isStaticAlloca() || !canBeFlat(local))
    return;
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
  object->addFnAttr(Attribute::get(input.getContext(), mark, isWritten ? "" : onlyRead));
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
  replaceByFlat(local, *address);
}

/// Whether anything but the OpenMP runtime may learn the address.
bool isHandedOut(const Value &address) {
  return any_of(address.users(), [&](const User *user) {
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(user))
      return isHandedOut(*user);
    if (const auto *call = dyn_cast<CallBase>(user))
      return !isa<IntrinsicInst>(call) &&
             !openmp::EntryPoint::find(call->getCalledOperand()->getName());
    return !isa<LoadInst>(user) && !(isa<StoreInst>(user) && user->getOperand(0) != &address);
  });
}

/// Those during which a parallel region may run.
SetVector<const Function *> findForkingFunctions(Module &slice) {
  SetVector<const Function *> found;
  for (Function &function : slice)
    if (isFork(function.getName()) || any_of(instructions(function), [](const Instruction &each) {
          return isa<CallBase>(each) && cast<CallBase>(each).isIndirectCall();
        }))
      found.insert(&function);
  for (size_t next = 0; next < found.size(); ++next)
    for (const User *user : found[next]->users())
      if (const auto *call = dyn_cast<CallBase>(user);
          call && call->getCalledOperand() == found[next])
        found.insert(call->getCaller());
  return found;
}

} // namespace

SmallVector<AllocaInst *> findReachableObjects(Module &slice,
                                               function_ref<bool(const Function &)> isRuntime) {
  SmallVector<AllocaInst *> objects;
  for (StringRef name : {openmp::allocateShared, openmp::freeShared})
    if (!slice.getFunction(name) || slice.getFunction(name)->isDeclaration())
      return objects;
  if (none_of(slice, [](const Function &function) { return isFork(function.getName()); }))
    return objects;
  SetVector<const Function *> forking = findForkingFunctions(slice);
  for (Function *function : findSequentialFunctions(slice))
    if (forking.contains(function) && !isRuntime(*function))
      for (Instruction &instruction : instructions(*function))
        if (auto *local = dyn_cast<AllocaInst>(&instruction); local && isHandedOut(*local))
          objects.push_back(local);
  return objects;
}

void globalize(ArrayRef<AllocaInst *> objects) {
  for (AllocaInst *local : objects)
    globalize(*local, /*isWritten=*/true);
}

Outcome globalizeSharedObjects(Module &input) {
  if (none_of(input, [](const Function &f) { return f.isDeclaration() && isFork(f.getName()); }))
    return {};
  SetVector<Function *> sequential = findSequentialFunctions(input);
  Captures captures;
  for (Function *function : sequential)
    addCapturedAddresses(*function, captures);
  SetVector<const Value *> reached = findObjects(captures.all, /*throughMembers=*/true);
  for (const Value *object : reached)
    addReferents(*object, captures.written);
  SetVector<const Value *> written = findObjects(captures.written, /*throughMembers=*/false);
  for (const Value *object : reached)
    if (auto *local = dyn_cast<AllocaInst>(const_cast<Value *>(object));
        local && sequential.contains(local->getFunction()))
      globalize(*local, written.contains(local));
  return Outcome::appliedIf(!reached.empty());
}

SmallVector<CallInst *> findCapturedObjects(Module &slice, bool onlyThoseRead) {
  SmallVector<CallInst *> allocations;
  if (Function *allocate = slice.getFunction(openmp::allocateShared))
    for (User *user : allocate->users())
      if (auto *call = dyn_cast<CallInst>(user);
          call && call->hasFnAttr(mark) &&
          (!onlyThoseRead || call->getFnAttr(mark).getValueAsString() == onlyRead))
        allocations.push_back(call);
  return allocations;
}

} // namespace offlink::workarounds
