// What the back end knows of an integer's bits, and a way to keep it from knowing.
#pragma once

#include "workarounds/Outcome.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/KnownBits.h"

namespace offlink::workarounds {

constexpr unsigned wordBits = 32;

/// Facts about the values that one instruction uses. For a vector they hold for every element.
class Bits {
public:
  Bits(const llvm::Instruction &user, llvm::AssumptionCache &assumptions,
       const llvm::DominatorTree &dominators)
      : user(user), assumptions(assumptions), dominators(dominators) {}

  // These are proved.
  llvm::KnownBits known(const llvm::Value *value) const;
  unsigned unsignedWidth(const llvm::Value *value) const;
  unsigned signedWidth(const llvm::Value *value) const;

  /// Whether the back end might find the bits from `low` up to `end` to be equal, in any element.
  /// It learns more than IR shows as it lowers code, so this errs towards yes.
  bool mayProveEqual(const llvm::Value *value, unsigned low, unsigned end, unsigned depth = 0);

private:
  bool followsFromOperands(const llvm::Instruction &source, unsigned low, unsigned end,
                           unsigned depth);

  const llvm::Instruction &user;
  llvm::AssumptionCache &assumptions;
  const llvm::DominatorTree &dominators;
  llvm::DenseMap<std::tuple<const llvm::Value *, unsigned, unsigned>, bool> answers;
};

/// Offers `repair` each instruction with one of the opcodes. It returns whether it changed
/// anything, may delete that instruction, and must keep the blocks.
bool repairEach(llvm::Function &function, llvm::ArrayRef<unsigned> opcodes,
                llvm::function_ref<bool(llvm::Instruction &, Bits &)> repair);
Outcome repairEach(llvm::Module &module, llvm::ArrayRef<unsigned> opcodes,
                   llvm::function_ref<bool(llvm::Instruction &, Bits &)> repair);

/// Leaves an operand's value, but keeps passes from seeing where it comes from. They lose what they
/// knew of its lowest `bits` bits, 32 or 64, and with `signExtends` of those above.
void hide(llvm::Use &operand, unsigned bits = 32, bool signExtends = false);
/// The same for a floating-point constant.
void hideReal(llvm::Use &operand);

} // namespace offlink::workarounds
