#include "workarounds/backend/ByteProducts.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace offlink::workarounds {
namespace {

/// It takes for a byte any value whose first byte it can trace, and whose second it cannot or finds
/// to be zero.
bool mayPassForByte(const Value *factor, const Bits &bits) {
  if (isa<Constant>(factor))
    return false;
  if (bits.unsignedWidth(factor) <= 8 || bits.signedWidth(factor) <= 8)
    return true;
  const auto *source = dyn_cast<Instruction>(factor);
  if (!source)
    return false;
  if (isa<ZExtInst, SExtInst, TruncInst, FreezeInst>(source))
    return mayPassForByte(source->getOperand(0), bits);
  if (const auto *call = dyn_cast<IntrinsicInst>(source))
    return is_contained({Intrinsic::bswap, Intrinsic::fshl, Intrinsic::fshr},
                        call->getIntrinsicID());
  return source->isShift() || source->isBitwiseLogicOp() ||
         isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst, BitCastInst>(source) ||
         // These may become masks and shifts.
         (source->isIntDivRem() && isa<Constant>(source->getOperand(1)));
}

bool mentions(const Function &function, ArrayRef<StringRef> intrinsics) {
  return any_of(instructions(function), [&](const Instruction &instruction) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    if (!call)
      return false;
    if (const auto *assembly = dyn_cast<InlineAsm>(call->getCalledOperand()))
      return StringRef(assembly->getAsmString()).contains_insensitive("v_dot");
    StringRef name = call->getCalledOperand()->getName();
    return name.consume_front("llvm.amdgcn.") && is_contained(intrinsics, name);
  });
}

/// The back end looks for dot products only if the processor has both the signed and the unsigned
/// instruction. Fails if the function asks for each by name.
bool takeInstructionsAway(Function &function) {
  constexpr StringLiteral attribute = "target-features";
  StringRef features = function.getFnAttribute(attribute).getValueAsString();
  StringRef missing = !mentions(function, {"sdot4", "sdot8", "sudot4", "sudot8"})
                          ? ",-dot1-insts,-dot8-insts"
                      : !mentions(function, {"udot4", "udot8"}) ? ",-dot7-insts"
                                                                : "";
  // A function without features has those of the command line, which these would replace.
  if (features.empty() || missing.empty())
    return false;
  if (!features.ends_with(missing))
    function.addFnAttr(attribute, (features + missing).str());
  return true;
}

} // namespace

Outcome forbidDotProducts(Module &module, function_ref<bool(Instruction &, Bits &)> isSafe) {
  bool changed = false;
  for (Function &function : module) {
    if (function.hasOptNone())
      continue;
    SmallVector<Instruction *> products;
    bool hasUnsafe =
        repairEach(function, {Instruction::Mul}, [&](Instruction &product, Bits &bits) {
          if (!all_of(product.operands(),
                      [&](Value *factor) { return mayPassForByte(factor, bits); }))
            return false;
          products.push_back(&product);
          return !isSafe(product, bits);
        });
    if (!hasUnsafe ||
        (products.size() == 1 && products[0]->hasOneUse() && !products[0]->getType()->isVectorTy()))
      continue;
    changed = true;
    if (!takeInstructionsAway(function))
      for (Instruction *product : products)
        hide(product->getOperandUse(0));
  }
  return Outcome::appliedIf(changed);
}

} // namespace offlink::workarounds
