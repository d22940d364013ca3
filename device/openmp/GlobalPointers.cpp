// A flat pointer leads to the stack or to LDS only if it comes from a cast of such an address, made
// during the same launch: those of the host and of other launches mean nothing. So this follows the
// casts forwards, through arithmetic, calls and memory, to all the values that may be "local".
// Every other pointer is global.
//
// Order is ignored. Memory is each variable on the stack or in LDS by itself, and "anywhere" once a
// local value is stored through another address or code that cannot be seen may run.

#include "device/openmp/GlobalPointers.h"

#include "common/ir/Accesses.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/AMDGPUAddrSpace.h"

using namespace llvm;

namespace offlink::device {
namespace {

bool isIn(const Value &value, std::initializer_list<unsigned> spaces) {
  return value.getType()->isPtrOrPtrVectorTy() &&
         is_contained(spaces, value.getType()->getPointerAddressSpace());
}

bool isStackOrLds(const Value &address) {
  return isIn(address, {AMDGPUAS::PRIVATE_ADDRESS, AMDGPUAS::LOCAL_ADDRESS});
}

bool isLocalCast(const Value &value) {
  const auto *cast = dyn_cast<AddrSpaceCastOperator>(&value);
  return cast && isStackOrLds(*cast->getPointerOperand());
}

/// Empty unless the address can only be in these. Dynamic variables, which are declarations, share
/// their memory.
SmallVector<const Value *> localVariablesAt(const Value &address) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(&address, objects);
  bool areKnown = all_of(objects, [](const Value *object) {
    const auto *variable = dyn_cast<GlobalVariable>(object);
    return isa<AllocaInst>(object) ||
           (variable && isStackOrLds(*variable) && !isDynamicLds(*variable));
  });
  return areKnown ? objects : SmallVector<const Value *>();
}

class LocalValues {
public:
  /// Returns false if they have not settled after a few sweeps.
  bool find(const Module &slice) {
    for (const Function &function : slice)
      if (!function.isDeclaration() && function.getCallingConv() != CallingConv::AMDGPU_KERNEL &&
          (!function.hasLocalLinkage() || function.hasAddressTaken())) {
        areAnywhere = true;
        for (const Argument &parameter : function.args())
          values.insert(&parameter);
      }
    constexpr unsigned mostSweeps = 24;
    for (unsigned sweep = 0; sweep < mostSweeps; ++sweep) {
      size_t before = progress();
      for (const Function &function : slice)
        for (const Instruction &instruction : instructions(function))
          visit(instruction);
      if (progress() == before)
        return true;
    }
    return false;
  }

  bool contains(const Value *value) const {
    if (isa<ConstantExpr, ConstantAggregate>(value))
      return isLocalCast(*value) || hasLocalOperand(*cast<User>(value));
    return values.contains(value);
  }

private:
  size_t progress() const {
    return values.size() + holders.size() + returners.size() + areAnywhere;
  }

  bool hasLocalOperand(const User &user) const {
    return any_of(user.operands(), [&](const Value *operand) { return contains(operand); });
  }

  bool mayBeStoredAt(const Value *address) const {
    if (areAnywhere || holders.empty() || !(isStackOrLds(*address) || contains(address)))
      return areAnywhere;
    SmallVector<const Value *> variables = localVariablesAt(*address);
    return variables.empty() ||
           any_of(variables, [&](const Value *variable) { return holders.contains(variable); });
  }

  void storeAt(const Value *address) {
    SmallVector<const Value *> variables = localVariablesAt(*address);
    holders.insert(variables.begin(), variables.end());
    areAnywhere |= variables.empty();
  }

  void visit(const Instruction &instruction) {
    if (makesLocalValue(instruction))
      values.insert(&instruction);
  }

  /// Also records what the instruction passes on.
  bool makesLocalValue(const Instruction &instruction) {
    if (const auto *call = dyn_cast<CallBase>(&instruction))
      return returnsLocalValue(*call);
    switch (instruction.getOpcode()) {
    case Instruction::Load:
      return mayBeStoredAt(instruction.getOperand(0));
    case Instruction::Store:
      if (contains(instruction.getOperand(0)))
        storeAt(instruction.getOperand(1));
      return false;
    case Instruction::AtomicRMW:
    case Instruction::AtomicCmpXchg:
      if (contains(instruction.getOperand(instruction.getNumOperands() - 1)))
        storeAt(instruction.getOperand(0));
      return mayBeStoredAt(instruction.getOperand(0));
    case Instruction::Ret:
      if (hasLocalOperand(instruction))
        returners.insert(instruction.getFunction());
      return false;
    case Instruction::VAArg:
      return true;
    default:
      return isLocalCast(instruction) ||
             (!isa<CmpInst>(instruction) && hasLocalOperand(instruction));
    }
  }

  bool returnsLocalValue(const CallBase &call) {
    if (const auto *copy = dyn_cast<MemTransferInst>(&call)) {
      if (mayBeStoredAt(copy->getRawSource()))
        storeAt(copy->getRawDest());
      return false;
    }
    const Function *callee = call.getCalledFunction();
    if (callee && !callee->isDeclarationForLinker() && !callee->isInterposable() &&
        !callee->isVarArg()) {
      for (const Argument &parameter : callee->args())
        if (contains(call.getArgOperand(parameter.getArgNo())))
          values.insert(&parameter);
      return returners.contains(callee);
    }
    const auto *assembly = dyn_cast<InlineAsm>(call.getCalledOperand());
    if (isa<MemSetInst>(call) || isAssumeLikeIntrinsic(&call) ||
        (assembly && assembly->getAsmString().empty()))
      return hasLocalOperand(call);
    if (isa<IntrinsicInst>(call) && !isa<VAStartInst, VACopyInst>(call)) {
      bool isGivenLocal = hasLocalOperand(call) || any_of(call.args(), [](const Value *each) {
                            return isStackOrLds(*each);
                          });
      areAnywhere |=
          isGivenLocal && !call.doesNotAccessMemory() && !call.onlyAccessesInaccessibleMemory();
      return isGivenLocal || (areAnywhere && !call.doesNotAccessMemory());
    }
    if (callee && !callee->isDeclaration())
      for (const Argument &parameter : callee->args())
        values.insert(&parameter);
    areAnywhere = true;
    return true;
  }

  DenseSet<const Value *> values;
  /// The variables that may hold a local value, and the functions that may return one.
  DenseSet<const Value *> holders, returners;
  bool areAnywhere = false;
};

SmallVector<llvm::Use *, 2> addressesOf(Instruction &access) {
  if (isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst, MemSetInst>(access))
    return {&access.getOperandUse(0)};
  if (isa<StoreInst>(access))
    return {&access.getOperandUse(1)};
  if (isa<MemTransferInst>(access))
    return {&access.getOperandUse(0), &access.getOperandUse(1)};
  return {};
}

Value *castToGlobal(Value &pointer, IRBuilder<> &builder) {
  return builder.CreateAddrSpaceCast(&pointer, builder.getPtrTy(AMDGPUAS::GLOBAL_ADDRESS));
}

void markSource(Value &pointer, Function &function) {
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  if (auto *maker = dyn_cast<Instruction>(&pointer)) {
    if (maker->isTerminator() || (isa<CallInst>(maker) && cast<CallInst>(maker)->isMustTailCall()))
      return;
    builder.SetInsertPoint(maker->getNextNode());
  }
  Value *global = castToGlobal(pointer, builder);
  pointer.replaceUsesWithIf(builder.CreateAddrSpaceCast(global, pointer.getType()),
                            [&](llvm::Use &use) { return use.getUser() != global; });
}

void markInFunction(Function &function, const LocalValues &local) {
  SetVector<Value *> pointers;
  SmallVector<llvm::Use *> ofVolatiles;
  for (Instruction &access : instructions(function))
    for (llvm::Use *address : addressesOf(access)) {
      if (!isIn(**address, {AMDGPUAS::FLAT_ADDRESS}) || local.contains(*address))
        continue;
      pointers.insert(*address);
      if (access.isVolatile() && !isa<CallInst>(access))
        ofVolatiles.push_back(address);
    }
  // LLVM leaves these accesses alone.
  for (llvm::Use *address : ofVolatiles) {
    IRBuilder<> builder(cast<Instruction>(address->getUser()));
    address->set(castToGlobal(**address, builder));
  }
  SmallVector<Value *> sources;
  for (size_t next = 0; next < pointers.size(); ++next) {
    Value *pointer = pointers[next];
    if (isa<GetElementPtrInst, PHINode, SelectInst>(pointer))
      for (Value *from : cast<User>(pointer)->operands()) {
        if (from->getType() == pointer->getType())
          pointers.insert(from);
      }
    else if (!isa<Constant, AddrSpaceCastInst>(pointer))
      sources.push_back(pointer);
  }
  for (Value *source : sources)
    markSource(*source, function);
}

} // namespace

void markGlobalPointers(Module &slice) {
  if (LocalValues local; local.find(slice))
    for (Function &function : slice)
      markInFunction(function, local);
}

} // namespace offlink::device
