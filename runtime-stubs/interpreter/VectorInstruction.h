#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_VECTORINSTRUCTION_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_VECTORINSTRUCTION_H

#include "runtime-stubs/interpreter/Syntax.h"
#include "runtime-stubs/interpreter/VectorTable.h"

namespace offlink::stubs {

/// Part of a register, as SDWA and op_sel choose it.
struct Field {
  uint8_t offset = 0;
  uint8_t width = 32;

  static constexpr Field half(bool high) { return {uint8_t(high ? 16 : 0), 16}; }
  bool isWhole() const { return width == 32; }
};

/// An operand, and what is done to it on its way into the operation, in this order.
struct Source {
  Operand operand;
  Type type = Type::Int32;
  Field field;
  /// For the two-element dot products: what goes into the upper half.
  std::optional<Field> upperField;
  bool widensHalf = false;
  /// Sign bits, in the most significant register.
  uint32_t cleared = 0;
  uint32_t flipped = 0;

  bool isAltered() const { return !field.isWhole() || cleared || flipped; }
};

using Sources = std::array<Source, maxSources>;

/// DPP: each lane takes its first source from another lane.
struct LanePermutation {
  static constexpr uint8_t noLane = 0xff;

  std::array<uint8_t, maxWaveSize> from;
  uint64_t writable;
  /// Whether a lane with no source reads zero. Otherwise it is not written.
  bool missingIsZero;
  /// Otherwise an inactive lane is no source.
  bool readsInactive;

  /// Nothing if the instruction has no DPP control.
  static std::optional<LanePermutation> parse(Syntax &syntax);
};

/// A vector ALU instruction of any encoding.
struct VectorInstruction {
  /// What becomes of the bits of the register that lie outside `resultField`.
  enum class Rest : uint8_t { Zero, SignExtend, Preserve };

  const VectorOperation *operation = nullptr;
  Sources sources;
  /// A packed instruction does its operation again on these, for the upper half of its result.
  std::optional<Sources> upperSources;
  std::optional<LanePermutation> permutation;

  bool clampsFloat = false;
  float scale = 1;
  /// Whether a wave that flushes denormals does so here.
  bool obeysDenormalMode = true;

  Operand result;
  Field resultField;
  Rest rest = Rest::Zero;
  Operand flag;
  bool flagGoesToExec = false;

  /// Faster if the instruction uses none of the above but its operands.
  Action toAction() const;
};

} // namespace offlink::stubs

#endif
