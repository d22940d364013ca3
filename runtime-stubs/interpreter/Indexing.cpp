// Instructions that reach a register by a number in M0.

#include "runtime-stubs/interpreter/Syntax.h"

#include "llvm/ADT/Twine.h"

using namespace llvm;

namespace offlink::stubs {
namespace {

/// M0 holds the index in bits 0-7, and in bits 12-15 the operands that it applies to.
Action bindIndexMode(Syntax &syntax) {
  StringRef name = syntax.mnemonic;
  if (!name.consume_front("s_set_gpr_idx_"))
    return nullptr;
  syntax.ignoreModifiers();
  if (name == "off")
    return [](Wave &wave) { wave.mode &= ~IndexVectorRegisters; };
  bool turnsOn = name == "on";
  Operand index = name == "mode" ? Operand() : syntax.operands[0].as(Type::Int32);
  uint32_t applies = (turnsOn ? syntax.immediate16() >> 8 : syntax.immediate16()) << 12;
  uint32_t changed = (name == "mode" ? 0 : 0xff) | (name == "idx" ? 0 : 0xf000);
  return [=](Wave &wave) {
    uint32_t fields = (index.read(wave) & 0xff) | applies;
    wave.scalars[M0] = (wave.scalars[M0] & ~changed) | (fields & changed);
    if (turnsOn)
      wave.mode |= IndexVectorRegisters;
  };
}

/// A move whose source, result or both lie some places after the register named.
struct RelativeMove {
  Operand result, source;
  bool movesResult, movesSource;
  /// M0 holds a distance for each.
  bool hasTwoDistances;
  bool swaps;

  /// False if that leaves the wave's registers.
  static bool advance(Operand &operand, uint32_t distance, bool isWritten, Wave &wave) {
    const RegisterCounts &allotted = wave.shared->allotted;
    uint32_t index = operand.index + distance;
    if (uint64_t(index) + operand.count <=
        (operand.isVector() ? allotted.vectors : allotted.scalars)) {
      operand.index = index;
      return true;
    }
    // Such a read may be speculative, and hardware answers it with v0.
    operand.index = 0;
    if (operand.isVector() && !isWritten)
      return true;
    wave.stop(Twine("indexed register ") + (operand.isVector() ? "v" : "s") + Twine(index) +
              " is beyond the descriptor's count");
    return false;
  }

  void operator()(Wave &wave) const {
    uint32_t m0 = wave.scalars[M0];
    Operand to = result, from = source;
    if (movesSource && !advance(from, hasTwoDistances ? m0 & 0x3ff : m0, swaps, wave))
      return;
    if (movesResult && !advance(to, hasTwoDistances ? m0 >> 16 & 0x3ff : m0, true, wave))
      return;
    if (!to.isVector())
      return to.writeScalar(wave, from.read(wave));
    for (unsigned lane : LanesOf(wave.exec())) {
      uint32_t old = std::exchange(wave.vectors[to.index][lane], from.readLane(wave, lane));
      if (swaps)
        wave.vectors[from.index][lane] = old;
    }
  }
};

Action bindRelativeMove(const Syntax &syntax) {
  StringRef name = syntax.mnemonic;
  bool swaps = name == "v_swaprel_b32";
  if (syntax.operands.size() != 2 ||
      !(swaps || name.consume_front("s_movrel") || name.consume_front("v_movrel")))
    return nullptr;
  const Operand &result = syntax.operands[0];
  return RelativeMove{.result = result,
                      .source =
                          syntax.operands[1].as(result.count == 2 ? Type::Unsigned64 : Type::Int32),
                      .movesResult = swaps || name.contains('d'),
                      .movesSource = swaps || name.starts_with("s"),
                      .hasTwoDistances = swaps || name.contains("_2_"),
                      .swaps = swaps};
}

} // namespace

Action bindIndexing(Syntax &syntax) {
  Action action = bindIndexMode(syntax);
  return action ? action : bindRelativeMove(syntax);
}

} // namespace offlink::stubs
