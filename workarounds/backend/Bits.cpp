#include "workarounds/backend/Bits.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Analysis/WithCache.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace offlink::workarounds {
namespace {

/// Far beyond the depth to which LLVM's analyses look.
constexpr unsigned deepest = 24;

unsigned widthOf(const Value *value) { return value->getType()->getScalarSizeInBits(); }

bool hasEqualBits(const APInt &number, unsigned low, unsigned end) {
  APInt part = number.extractBits(end - low, low);
  return part.isZero() || part.isAllOnes();
}

bool anyElementHasEqualBits(const Constant &vector, unsigned low, unsigned end) {
  for (unsigned index = 0; const Constant *element = vector.getAggregateElement(index); ++index)
    if (const auto *number = dyn_cast<ConstantInt>(element);
        number && hasEqualBits(number->getValue(), low, end))
      return true;
  return false;
}

StringRef assemblyForZero(unsigned bits) {
  return bits == 64 ? "s_mov_b64 $0, 0" : "s_mov_b32 $0, 0";
}

/// No pass knows any of its bits. It costs one scalar instruction.
Value *opaqueZero(IRBuilder<> &builder, unsigned bits) {
  CallInst *zero = builder.CreateCall(
      InlineAsm::get(FunctionType::get(builder.getIntNTy(bits), /*isVarArg=*/false),
                     assemblyForZero(bits), "=s", /*hasSideEffects=*/false));
  zero->setDoesNotAccessMemory();
  zero->setDoesNotThrow();
  zero->addFnAttr(Attribute::WillReturn);
  return zero;
}

bool isHidden(Value *value, unsigned bits) {
  Value *zero = nullptr;
  if (!match(value, m_Xor(m_Value(), m_Value(zero))))
    return false;
  if (Value *element = getSplatValue(zero))
    zero = element;
  if (auto *cast = dyn_cast<CastInst>(zero))
    zero = cast->getOperand(0);
  const auto *call = dyn_cast<CallInst>(zero);
  const auto *assembly = call ? dyn_cast<InlineAsm>(call->getCalledOperand()) : nullptr;
  return assembly && assembly->getAsmString() == assemblyForZero(bits);
}

} // namespace

KnownBits Bits::known(const Value *value) const {
  return WithCache<const Value *>(value).getKnownBits(
      SimplifyQuery(user.getModule()->getDataLayout(), &dominators, &assumptions, &user));
}

unsigned Bits::unsignedWidth(const Value *value) const { return known(value).countMaxActiveBits(); }

unsigned Bits::signedWidth(const Value *value) const {
  return std::min(known(value).countMaxSignificantBits(),
                  ComputeMaxSignificantBits(value, user.getModule()->getDataLayout()));
}

bool Bits::mayProveEqual(const Value *value, unsigned low, unsigned end, unsigned depth) {
  end = std::min(end, widthOf(value));
  if (low + 1 >= end)
    return true;
  // Such as the unused half of a shuffle.
  if (isa<UndefValue>(value))
    return false;
  // A cycle proves nothing.
  auto [answer, isNew] = answers.try_emplace({value, low, end}, false);
  if (!isNew || depth > deepest)
    return answer->second;
  KnownBits part = known(value).extractBits(end - low, low);
  bool may = part.isZero() || part.isAllOnes() || signedWidth(value) <= low + 1;
  if (const auto *source = dyn_cast<Instruction>(value))
    may = may || followsFromOperands(*source, low, end, depth + 1);
  else if (isa<Constant>(value) && value->getType()->isVectorTy())
    may = may || anyElementHasEqualBits(*cast<Constant>(value), low, end);
  return answers[{value, low, end}] = may;
}

bool Bits::followsFromOperands(const Instruction &source, unsigned low, unsigned end,
                               unsigned depth) {
  auto isEqual = [&](const Value *operand) { return mayProveEqual(operand, low, end, depth); };
  auto operand = [&](unsigned index) { return source.getOperand(index); };
  const APInt *number = nullptr;
  if (source.isBinaryOp())
    (void)match(operand(1), m_APInt(number));
  unsigned shift = number ? number->getLimitedValue(widthOf(&source)) : 0;
  switch (source.getOpcode()) {
  case Instruction::Load:
    // The back end moves arrays from the stack to registers.
    return !source.getFunction()->hasOptNone() && isa<AllocaInst>(getUnderlyingObject(operand(0)));
  case Instruction::AtomicRMW:
  case Instruction::PtrToInt:
    return false;
  case Instruction::FPToSI:
  case Instruction::FPToUI:
    return widthOf(operand(0)) <= 16;
  case Instruction::ZExt:
  case Instruction::SExt:
  case Instruction::Trunc:
  case Instruction::Freeze:
  case Instruction::ExtractElement:
    return isEqual(operand(0));
  case Instruction::SDiv:
  case Instruction::UDiv:
    return mayProveEqual(operand(0), low + (number ? number->abs().getActiveBits() : 0),
                         widthOf(&source), depth);
  case Instruction::Shl:
    return (!number && isa<Constant>(operand(1))) ||
           mayProveEqual(operand(0), low - std::min(low, shift), end - std::min(end, shift), depth);
  case Instruction::LShr:
  case Instruction::AShr:
    return (!number && isa<Constant>(operand(1))) ||
           mayProveEqual(operand(0), low + shift, end + shift, depth);
  case Instruction::And:
  case Instruction::Or:
    // A constant that settles all those bits shows in the known bits.
    return number ? isEqual(operand(0)) : any_of(source.operands(), isEqual);
  case Instruction::SRem:
  case Instruction::URem:
  case Instruction::InsertElement:
  case Instruction::ShuffleVector:
    return isEqual(operand(0)) || isEqual(operand(1));
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
  case Instruction::Xor:
  case Instruction::PHI:
    return all_of(source.operands(), isEqual);
  case Instruction::Select:
    return isEqual(operand(1)) && isEqual(operand(2));
  case Instruction::BitCast:
    // The back end sees through a vector that is built from parts, or split into them.
    return !isa<LoadInst, Argument>(operand(0)) && !operand(0)->getType()->isFloatingPointTy();
  case Instruction::ExtractValue:
    return isa<IntrinsicInst>(operand(0));
  case Instruction::Call:
    switch (cast<CallInst>(source).getIntrinsicID()) {
    case Intrinsic::not_intrinsic:
    case Intrinsic::amdgcn_workgroup_id_x:
    case Intrinsic::amdgcn_workgroup_id_y:
    case Intrinsic::amdgcn_workgroup_id_z:
      return false;
    case Intrinsic::abs:
    case Intrinsic::amdgcn_readfirstlane:
    case Intrinsic::amdgcn_readlane:
      return isEqual(operand(0));
    case Intrinsic::umin:
      return isEqual(operand(0)) || isEqual(operand(1));
    case Intrinsic::smin:
    case Intrinsic::smax:
    case Intrinsic::umax:
      return isEqual(operand(0)) && isEqual(operand(1));
    default:
      return true;
    }
  default:
    return true;
  }
}

bool repairEach(Function &function, ArrayRef<unsigned> opcodes,
                function_ref<bool(Instruction &, Bits &)> repair) {
  SmallVector<Instruction *> candidates;
  for (Instruction &instruction : instructions(function))
    if (is_contained(opcodes, instruction.getOpcode()))
      candidates.push_back(&instruction);
  if (candidates.empty())
    return false;
  AssumptionCache assumptions(function);
  DominatorTree dominators(function);
  bool changed = false;
  for (Instruction *instruction : candidates) {
    Bits bits(*instruction, assumptions, dominators);
    changed |= repair(*instruction, bits);
  }
  return changed;
}

Outcome repairEach(Module &module, ArrayRef<unsigned> opcodes,
                   function_ref<bool(Instruction &, Bits &)> repair) {
  bool changed = false;
  for (Function &function : module)
    changed |= repairEach(function, opcodes, repair);
  return Outcome::appliedIf(changed);
}

void hide(Use &operand, unsigned bits, bool signExtends) {
  // A second zero would cancel the first.
  if (isHidden(operand, bits))
    return;
  IRBuilder<> builder(cast<Instruction>(operand.getUser()));
  Type *type = operand->getType();
  Value *zero =
      builder.CreateIntCast(opaqueZero(builder, bits), type->getScalarType(), signExtends);
  if (auto *vector = dyn_cast<VectorType>(type))
    zero = builder.CreateVectorSplat(vector->getElementCount(), zero);
  operand.set(builder.CreateXor(operand, zero));
}

void hideReal(Use &operand) {
  IRBuilder<> builder(cast<Instruction>(operand.getUser()));
  Type *type = operand->getType();
  unsigned width = type->getScalarSizeInBits();
  Instruction *real = builder.Insert(new BitCastInst(
      builder.CreateBitCast(operand, type->getWithNewType(builder.getIntNTy(width))), type));
  hide(real->getOperandUse(0), std::max(width, wordBits));
  operand.set(real);
}

} // namespace offlink::workarounds
