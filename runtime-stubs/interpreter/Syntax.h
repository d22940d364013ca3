#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_SYNTAX_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_SYNTAX_H

#include "runtime-stubs/interpreter/Types.h"
#include "runtime-stubs/interpreter/Wave.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <functional>

namespace offlink::stubs {

struct Operand {
  /// A `Literal` is 32 bits from the instruction stream and a `Real` a built-in float. What they
  /// stand for depends on the operand's type, so as() turns them into a `Constant`.
  enum class Kind : uint8_t {
    Off,
    Scalar,
    Vector,
    Constant,
    Literal,
    Real,
    Scc,
    VccZero,
    ExecZero
  };

  Kind kind = Kind::Off;
  bool negate : 1 = false;
  bool absolute : 1 = false;
  bool signExtend : 1 = false;
  /// `v0.h`.
  bool isHighHalf : 1 = false;
  uint16_t index = 0;
  uint16_t count = 0;
  uint64_t value = 0;

  static Operand constant(uint64_t value) { return {.kind = Kind::Constant, .value = value}; }
  bool isVector() const { return kind == Kind::Vector; }
  Operand as(Type type) const;

  /// The value of anything but a vector register. An operand that is off is zero.
  uint64_t read(const Wave &wave) const {
    if (kind == Kind::Scalar)
      return count == 1 ? wave.scalars[index] : wave.pair(index);
    return kind < Kind::Scc ? value : readCondition(wave);
  }
  uint32_t readLane(const Wave &wave, unsigned lane) const {
    return isVector() ? wave.vectors[index][lane] : read(wave);
  }
  /// A write to `null` is dropped.
  void writeScalar(Wave &wave, uint64_t result) const {
    if (count == 1)
      wave.scalars[index] = result;
    else if (count == 2)
      wave.setPair(index, result);
  }

private:
  bool readCondition(const Wave &wave) const;
};

/// An instruction as LLVM prints it, taken apart. LLVM exports no names for AMDGPU opcodes or
/// operands, so the text is its one stable description.
///
/// Modifiers are taken as they are understood. One that is left over makes the instruction unknown.
class Syntax {
public:
  /// `text` must outlive this object.
  Syntax(llvm::StringRef text, uint32_t firstWord, Isa isa);

  Isa isa;
  /// Without the suffix that names the encoding.
  llvm::StringRef mnemonic;
  /// Results come first. A VOPD pair has both its results, and then the sources of each half.
  llvm::SmallVector<Operand, 5> operands;
  /// The text of each half of a VOPD pair. Empty for any other instruction.
  std::array<llvm::StringRef, 2> dualHalves;

  /// The low half of the first word: a branch distance, a register field, a swizzle pattern.
  uint16_t immediate16() const { return firstWord; }
  /// The op_sel field of a VOP3 encoding: a bit for each of three sources, then the result's.
  std::optional<unsigned> encodedHalves() const;
  RegisterCounts registersUsed() const;

  bool takeFlag(llvm::StringRef name) { return takeText(name).has_value(); }
  std::optional<llvm::StringRef> takeText(llvm::StringRef name);
  std::optional<int64_t> takeNumber(llvm::StringRef name);
  /// A list such as `[0,1,1]`, packed with its first element lowest.
  std::optional<unsigned> takeList(llvm::StringRef name, unsigned bitsEach = 1);
  void ignoreModifiers() { modifiers.clear(); }
  bool hasModifiersLeft() const { return !modifiers.empty(); }

private:
  uint32_t firstWord;
  llvm::SmallVector<llvm::StringRef, 4> modifiers;
};

/// The relations for which a comparison such as `le` or `nge` holds.
std::optional<uint32_t> parsePredicate(llvm::StringRef name);

/// What an instruction does to a wave. Empty if the instruction is unknown.
using Action = std::function<void(Wave &)>;

// One function a family. Each gives an empty action for an instruction that is not its own.
Action bindControl(Syntax &syntax);
Action bindIndexing(Syntax &syntax);
Action bindScalar(Syntax &syntax);
Action bindMemory(Syntax &syntax);
Action bindCrossLane(Syntax &syntax);
Action bindMatrix(Syntax &syntax);
Action bindWaveMatrix(Syntax &syntax);
Action bindVector(Syntax &syntax);

} // namespace offlink::stubs

#endif
