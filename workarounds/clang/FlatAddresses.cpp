#include "workarounds/clang/FlatAddresses.h"

#include "common/abi/OpenMP.h"
#include "common/ir/Accesses.h"
#include "common/ir/Calls.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/AMDGPUAddrSpace.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// On a cast back to the stack's type, which stands in for an argument until its call is mended.
constexpr StringLiteral mark = "offlink.flat";

constexpr StringLiteral advice = "a parallel region may use a local object that cannot leave its "
                                 "thread's stack; allocate it with new or malloc instead";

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

/// Unoptimised code keeps the address of a function's result in a variable that nothing reads.
bool isNeverRead(const StoreInst &store) {
  auto *variable =
      dyn_cast<AllocaInst>(const_cast<Value *>(getUnderlyingObject(store.getPointerOperand())));
  return variable && all_of(findUsesOfAddress(*variable), [](const Use *use) {
           return isa<StoreInst>(use->getUser()) && !storesAddress(*use);
         });
}

bool holdsPointers(const Type *type) {
  return type->isPointerTy() || any_of(type->subtypes(), holdsPointers);
}

bool isStackPointer(const Value *value) {
  return value->getType()->isPointerTy() &&
         value->getType()->getPointerAddressSpace() == AMDGPUAS::PRIVATE_ADDRESS;
}

SmallVector<Instruction *> findCastsToStack(Instruction &flat) {
  SmallVector<Instruction *> casts;
  for (User *user : flat.users())
    if (isa<AddrSpaceCastInst>(user) && isStackPointer(user) &&
        !cast<Instruction>(user)->hasMetadata(mark))
      casts.push_back(cast<Instruction>(user));
    else if (isa<GetElementPtrInst>(user))
      append_range(casts, findCastsToStack(*cast<Instruction>(user)));
  return casts;
}

/// The callee gets a copy on the stack, and a result is copied from there.
void passCopy(CallInst &call, unsigned parameter, Type *type, Value &flat, bool isResult) {
  IRBuilder<> builder(&*call.getFunction()->getEntryBlock().getFirstInsertionPt());
  AllocaInst *copy = builder.CreateAlloca(type);
  copy->setAlignment(std::max(copy->getAlign(), call.getParamAlign(parameter).valueOrOne()));
  call.setArgOperand(parameter, copy);
  call.setTailCall(false);
  IRBuilder<>(&call).CreateLifetimeStart(copy);
  Instruction *end = IRBuilder<>(call.getNextNode()).CreateLifetimeEnd(copy);
  uint64_t bytes = call.getModule()->getDataLayout().getTypeAllocSize(type);
  if (isResult)
    IRBuilder<>(end).CreateMemCpy(&flat, Align(), copy, copy->getAlign(), bytes);
  else
    IRBuilder<>(&call).CreateMemCpy(copy, copy->getAlign(), &flat, Align(), bytes);
}

void trapUnlessOnStack(Use &argument, Value &flat) {
  IRBuilder<> builder(cast<Instruction>(argument.getUser()));
  argument.set(builder.CreateAddrSpaceCast(&flat, argument->getType()));
  Value *isOnStack = builder.CreateIntrinsic(Intrinsic::amdgcn_is_private, {}, {&flat});
  builder.SetInsertPoint(
      SplitBlockAndInsertIfElse(isOnStack, builder.GetInsertPoint(), /*Unreachable=*/true));
  builder.CreateIntrinsic(Intrinsic::trap, {}, ArrayRef<Value *>());
}

Instruction *findMarkedCast(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (isa<AddrSpaceCastInst>(instruction) && instruction.hasMetadata(mark))
        return &instruction;
  return nullptr;
}

} // namespace

bool mayBeMiscast(const Value *pointer) {
  if (!isStackPointer(pointer))
    return false;
  SmallVector<const Value *> objects;
  getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  return !all_of(objects, isStackPointer);
}

Value *Flattener::undoCast(Value *pointer, Instruction &place) {
  IRBuilder<> builder(&place);
  if (auto *cast = dyn_cast<AddrSpaceCastOperator>(pointer))
    return builder.CreateAddrSpaceCast(cast->getPointerOperand(), builder.getPtrTy());
  if (auto *part = dyn_cast<GEPOperator>(pointer))
    return builder.CreateGEP(part->getSourceElementType(),
                             undoCast(part->getPointerOperand(), place),
                             SmallVector<Value *>(part->indices()));
  if (auto *choice = dyn_cast<SelectInst>(pointer)) {
    Value *ifTrue = undoCast(choice->getTrueValue(), place);
    return builder.CreateSelect(choice->getCondition(), ifTrue,
                                undoCast(choice->getFalseValue(), place));
  }
  if (auto *phi = dyn_cast<PHINode>(pointer))
    return undoCasts(*phi);
  return builder.CreateAddrSpaceCast(pointer, builder.getPtrTy());
}

PHINode *Flattener::undoCasts(PHINode &phi) {
  if (PHINode *known = flatPhis.lookup(&phi))
    return known;
  IRBuilder<> builder(&phi);
  PHINode *flat = flatPhis[&phi] = builder.CreatePHI(builder.getPtrTy(), phi.getNumOperands());
  for (auto [value, block] : zip(phi.incoming_values(), phi.blocks()))
    flat->addIncoming(flat->getBasicBlockIndex(block) >= 0
                          ? flat->getIncomingValueForBlock(block)
                          : undoCast(value, *block->getTerminator()),
                      block);
  return flat;
}

void Flattener::pass(Use &argument, Value &flat) {
  Instruction *standIn = IRBuilder<>(cast<Instruction>(argument.getUser()))
                             .Insert(new AddrSpaceCastInst(&flat, argument->getType()));
  standIn->setMetadata(mark, MDNode::get(flat.getContext(), {}));
  argument.set(standIn);
  hasCallsToMend = true;
}

Outcome Flattener::replace(Instruction &address, Value &flat) {
  Outcome outcome{Outcome::Applied};
  while (!address.use_empty()) {
    Use &use = *address.use_begin();
    auto *user = cast<Instruction>(use.getUser());
    if (user->isLifetimeStartOrEnd() ||
        (storesAddress(use) && isNeverRead(*cast<StoreInst>(user)))) {
      user->eraseFromParent();
    } else if (address.getType() == flat.getType()) {
      use.set(&flat);
    } else if (isa<AddrSpaceCastInst>(user) && user->getType() == flat.getType()) {
      // Clang casts an argument's temporary back, for a parameter of the stack's type.
      for (Instruction *back : findCastsToStack(*user))
        outcome |= replace(*back, *back->getOperand(0));
      user->replaceAllUsesWith(&flat);
      user->eraseFromParent();
    } else if (auto *member = dyn_cast<GetElementPtrInst>(user)) {
      SmallVector<Value *> indices(member->indices());
      Value *flatMember =
          IRBuilder<>(member).CreateGEP(member->getSourceElementType(), &flat, indices);
      member->dropAllReferences();
      outcome |= replace(*member, *flatMember);
    } else if (isa<ICmpInst>(user)) {
      flattenOperands(*user, address, flat);
    } else if (isa<SelectInst, PHINode, FreezeInst>(user)) {
      Instruction *choice = IRBuilder<>(user).Insert(user->clone());
      user->dropAllReferences();
      choice->mutateType(flat.getType());
      flattenOperands(*choice, address, flat);
      outcome |= replace(*user, *choice);
    } else if (auto *copy = dyn_cast<MemIntrinsic>(user)) {
      copy->replaceUsesOfWith(&address, &flat);
      redeclare(*copy);
    } else if (isa<CallInst>(user) && !isa<IntrinsicInst>(user)) {
      pass(use, flat);
    } else {
      if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst, PtrToIntInst>(user) ||
          use.getOperandNo() != (isa<StoreInst>(user) ? 1 : 0))
        outcome |= Outcome::cannotBeApplied(*user, advice);
      use.set(&flat);
    }
  }
  // Debug information follows the variable.
  if (address.isUsedByMetadata())
    ValueAsMetadata::handleRAUW(&address, &flat);
  address.eraseFromParent();
  return outcome;
}

Outcome Flattener::finish(Module &module) {
  Outcome outcome;
  if (!std::exchange(hasCallsToMend, false))
    return outcome;
  // A copy of a function has copies of the casts in it, so each is sought anew.
  while (Instruction *standIn =
             outcome.kind == Outcome::CannotBeApplied ? nullptr : findMarkedCast(module)) {
    outcome |= mendCall(*standIn->use_begin(), *standIn->getOperand(0));
    if (standIn->use_empty())
      standIn->eraseFromParent();
  }
  return outcome;
}

Outcome Flattener::mendCall(Use &argument, Value &flat) {
  auto &call = *cast<CallInst>(argument.getUser());
  unsigned parameter = argument.getOperandNo();
  const Function *callee = call.getCalledFunction();
  Type *copied = call.getParamByValType(parameter), *result = call.getParamStructRetType(parameter);
  if (!copied)
    copied = call.getAttributes().getParamByRefType(parameter);
  if (copied)
    passCopy(call, parameter, copied, flat, /*isResult=*/false);
  else if (callee && !callee->isDeclaration() && !callee->isInterposable() &&
           parameter < callee->arg_size())
    return callFlatCopy(call, parameter, flat);
  else if (callee && isBeforeLink)
    cast<Instruction>(argument)->setMetadata(mark, nullptr);
  // A pointer in the result may point into the result itself.
  else if (result && !holdsPointers(result))
    passCopy(call, parameter, result, flat, /*isResult=*/true);
  else if (result && !callee && !isCallOf(*getUnderlyingObject(&flat), openmp::allocateShared))
    trapUnlessOnStack(argument, flat);
  else
    return Outcome::cannotBeApplied(call,
                                    "this call takes or returns an object on a thread's stack, but "
                                    "the object must be elsewhere; pass it by reference");
  return {Outcome::Applied};
}

Outcome Flattener::callFlatCopy(CallInst &call, unsigned parameter, Value &flat) {
  Function *callee = call.getCalledFunction(), *&copy = copies[{callee, parameter}];
  Instruction *standIn = nullptr;
  if (!copy) {
    Function *body = makePrivateCopy(*callee);
    SmallVector<Type *> types(body->getFunctionType()->params());
    types[parameter] = flat.getType();
    copy = Function::Create(FunctionType::get(body->getReturnType(), types, body->isVarArg()),
                            GlobalValue::InternalLinkage, "", callee->getParent());
    copy->takeName(body);
    copy->setAttributes(body->getAttributes());
    copy->setCallingConv(body->getCallingConv());
    copy->setSubprogram(body->getSubprogram());
    copy->splice(copy->end(), body);
    standIn = IRBuilder<>(&copy->getEntryBlock().front())
                  .Insert(new AddrSpaceCastInst(copy->getArg(parameter),
                                                body->getArg(parameter)->getType()));
    for (auto [before, after] : zip(body->args(), copy->args()))
      before.replaceAllUsesWith(after.getArgNo() == parameter ? cast<Value>(standIn) : &after);
    body->eraseFromParent();
  }
  call.setCalledFunction(copy);
  call.setArgOperand(parameter, &flat);
  return standIn ? replace(*standIn, *copy->getArg(parameter)) : Outcome{Outcome::Applied};
}

} // namespace offlink::workarounds
