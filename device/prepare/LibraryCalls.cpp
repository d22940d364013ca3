#include "device/prepare/LibraryCalls.h"
#include "common/abi/Maths.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace offlink::device {
namespace {

Value *callLibrary(IRBuilder<> &builder, StringRef name, Type *result,
                   ArrayRef<Value *> arguments) {
  Module &input = *builder.GetInsertBlock()->getModule();
  if (GlobalValue *namesake = input.getNamedValue(name); namesake && namesake->hasLocalLinkage())
    namesake->setName(name + ".local");
  auto types = to_vector(map_range(arguments, std::mem_fn(&Value::getType)));
  CallInst *call = builder.CreateCall(
      input.getOrInsertFunction(name, FunctionType::get(result, types, false)), arguments);
  call->setDoesNotThrow();
  return call;
}

void replace(Instruction &old, Value *replacement) {
  if (!old.use_empty())
    old.replaceAllUsesWith(replacement);
  old.eraseFromParent();
}

/// `compute` makes a scalar result from scalar operands, just before `old`.
void replaceByElement(Instruction &old, User::op_range operands,
                      function_ref<Value *(ArrayRef<Value *>)> compute) {
  IRBuilder<> builder(&old);
  auto *vector = dyn_cast<FixedVectorType>(old.getType());
  Value *result = PoisonValue::get(old.getType());
  for (unsigned lane = 0; lane < (vector ? vector->getNumElements() : 1); ++lane) {
    SmallVector<Value *> scalars;
    for (Value *operand : operands)
      scalars.push_back(
          operand->getType()->isVectorTy() ? builder.CreateExtractElement(operand, lane) : operand);
    Value *element = compute(scalars);
    result = vector ? builder.CreateInsertElement(result, element, lane) : element;
  }
  replace(old, result);
}

void replaceMaths(IntrinsicInst &call) {
  IRBuilder<> builder(&call);
  Intrinsic::ID id = call.getIntrinsicID();
  // LLVM 19 lacks the expansion of these that later releases have.
  if (is_contained({Intrinsic::lround, Intrinsic::llround, Intrinsic::lrint, Intrinsic::llrint},
                   id)) {
    bool rounds = id == Intrinsic::lround || id == Intrinsic::llround;
    Value *whole = builder.CreateUnaryIntrinsic(rounds ? Intrinsic::round : Intrinsic::rint,
                                                call.getArgOperand(0));
    return replace(call, builder.CreateFPToSI(whole, call.getType()));
  }
  std::string name = maths::replacementOf(call.getCalledFunction()->getName());
  // With fast maths, the back end's own power will do.
  if ((id == Intrinsic::pow || id == Intrinsic::powi) && call.hasApproxFunc() &&
      !call.getType()->getScalarType()->isDoubleTy())
    return;
  // The back end multiplies a constant power out.
  if (name.empty() || (id == Intrinsic::powi && isa<Constant>(call.getArgOperand(1))) ||
      name == call.getCaller()->getName())
    return;
  replaceByElement(call, call.args(), [&](ArrayRef<Value *> arguments) {
    return callLibrary(builder, name, call.getType()->getScalarType(), arguments);
  });
}

void replaceRemainder(Instruction &remainder) {
  if (remainder.hasApproxFunc())
    return;
  IRBuilder<> builder(&remainder);
  Type *wide = builder.getDoubleTy();
  replaceByElement(remainder, remainder.operands(), [&](ArrayRef<Value *> operands) {
    Value *rest = callLibrary(
        builder, maths::remainder, wide,
        {builder.CreateFPCast(operands[0], wide), builder.CreateFPCast(operands[1], wide)});
    return builder.CreateFPCast(rest, operands[0]->getType());
  });
}

/// Calls the library's generic atomic functions, which take every value by its address.
class AtomicCalls {
public:
  AtomicCalls(Instruction &access, Value *address, Type *type)
      : builder(&access), type(type),
        size(builder.getInt64(access.getModule()->getDataLayout().getTypeStoreSize(type))),
        object(builder.CreateAddrSpaceCast(address, builder.getPtrTy())) {}

  Value *load() {
    Value *result = makeSlot();
    callLibrary(builder, "__atomic_load", builder.getVoidTy(), {size, object, result, order()});
    return builder.CreateLoad(type, result);
  }

  void store(Value *value) {
    callLibrary(builder, "__atomic_store", builder.getVoidTy(),
                {size, object, makeSlot(value), order()});
  }

  /// Returns the old value, and whether it was the expected one.
  std::pair<Value *, Value *> compareExchange(Value *expected, Value *desired) {
    Value *seen = makeSlot(expected);
    Value *succeeded = callLibrary(builder, "__atomic_compare_exchange", builder.getInt1Ty(),
                                   {size, object, seen, makeSlot(desired), order(), order()});
    return {builder.CreateLoad(type, seen), succeeded};
  }

  Value *modify(AtomicRMWInst &access) {
    Value *first = load();
    BasicBlock *before = access.getParent();
    BasicBlock *loop = before->splitBasicBlock(&access), *after = loop->splitBasicBlock(&access);
    loop->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(loop);
    PHINode *guess = builder.CreatePHI(type, 2);
    auto [old, succeeded] = compareExchange(
        guess, buildAtomicRMWValue(access.getOperation(), builder, guess, access.getValOperand()));
    guess->addIncoming(first, before);
    guess->addIncoming(old, loop);
    builder.CreateCondBr(succeeded, after, loop);
    return guess;
  }

  IRBuilder<> builder;

private:
  Value *order() { return builder.getInt32(static_cast<int>(AtomicOrderingCABI::seq_cst)); }

  Value *makeSlot(Value *contents = nullptr) {
    BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
    Value *slot = builder.CreateAddrSpaceCast(IRBuilder<>(&entry, entry.begin()).CreateAlloca(type),
                                              builder.getPtrTy());
    if (contents)
      builder.CreateStore(contents, slot);
    return slot;
  }

  Type *type;
  Value *size, *object;
};

bool isBeyondHardware(const Instruction &access, Type *type, Align alignment) {
  uint64_t bytes = access.getModule()->getDataLayout().getTypeStoreSize(type);
  return access.isAtomic() && (bytes > sizeof(uint64_t) || bytes > alignment.value());
}

void replaceAtomic(Instruction &access) {
  if (auto *load = dyn_cast<LoadInst>(&access);
      load && isBeyondHardware(access, load->getType(), load->getAlign())) {
    replace(access, AtomicCalls(access, load->getPointerOperand(), load->getType()).load());
  } else if (auto *store = dyn_cast<StoreInst>(&access);
             store && isBeyondHardware(access, store->getAccessType(), store->getAlign())) {
    AtomicCalls(access, store->getPointerOperand(), store->getAccessType())
        .store(store->getValueOperand());
    access.eraseFromParent();
  } else if (auto *change = dyn_cast<AtomicRMWInst>(&access);
             change && isBeyondHardware(access, change->getType(), change->getAlign())) {
    replace(access,
            AtomicCalls(access, change->getPointerOperand(), change->getType()).modify(*change));
  } else if (auto *swap = dyn_cast<AtomicCmpXchgInst>(&access);
             swap && isBeyondHardware(access, swap->getAccessType(), swap->getAlign())) {
    AtomicCalls calls(access, swap->getPointerOperand(), swap->getAccessType());
    auto [old, succeeded] =
        calls.compareExchange(swap->getCompareOperand(), swap->getNewValOperand());
    Value *pair = calls.builder.CreateInsertValue(PoisonValue::get(swap->getType()), old, 0);
    replace(access, calls.builder.CreateInsertValue(pair, succeeded, 1));
  }
}

} // namespace

void callSupportLibrary(Module &input) {
  SmallVector<Instruction *> candidates;
  for (Function &function : input)
    for (Instruction &instruction : instructions(function))
      if (instruction.isAtomic() || isa<IntrinsicInst>(instruction) ||
          instruction.getOpcode() == Instruction::FRem)
        candidates.push_back(&instruction);
  for (Instruction *instruction : candidates)
    if (auto *call = dyn_cast<IntrinsicInst>(instruction))
      replaceMaths(*call);
    else if (instruction->getOpcode() == Instruction::FRem)
      replaceRemainder(*instruction);
    else
      replaceAtomic(*instruction);
}

} // namespace offlink::device
