// A machine instruction, reduced to what matters for following addresses and stack pointers.
#pragma once

#include "common/abi/Processor.h"

#include "llvm/ADT/SmallVector.h"

namespace offlink::device::verify {

/// The registers whose values are followed, in one numbering.
constexpr uint16_t vccLow = 106, firstVgpr = 128, firstAgpr = firstVgpr + 256,
                   registerCount = firstAgpr + 256;

struct Operand {
  enum class Kind : uint8_t { Absent, Untracked, Register, Constant, PrivateBase, SharedBase };

  Kind kind = Kind::Absent;
  uint8_t words = 1;
  uint16_t first = 0;
  int32_t constant = 0;

  explicit operator bool() const { return kind != Kind::Absent; }
  bool isRegister() const { return kind == Kind::Register; }
  bool isVector() const { return isRegister() && first >= firstVgpr; }
  /// One word of a wider operand.
  Operand word(unsigned index) const {
    Operand part{kind, 1, uint16_t(first + index), constant};
    if (kind == Kind::Constant && index)
      part.constant = constant < 0 ? -1 : 0;
    return isRegister() && index >= words ? Operand{Kind::Untracked} : part;
  }
};

/// One result of an instruction. All steps read their sources before any of them writes.
struct Step {
  enum class Kind : uint8_t {
    Compute,
    /// Scalar logic, which also merges lane masks whose first value is left undefined.
    Logic,
    Copy,
    Select,
    Add,
    Subtract,
    /// Adds a scaled index or a carry.
    Index,
    And,
    Or,
    /// The sources are the value and the distance.
    ShiftRight,
    BitField,
    ReadLane,
    WriteLane,
  };

  Kind kind = Kind::Compute;
  Operand result;
  llvm::SmallVector<Operand, 3> sources;
};

struct Access {
  enum class Space : uint8_t { None, Global, Flat, Lds, Scratch, Buffer };

  Space space = Space::None;
  /// The address is base + index + offset. For a buffer, the base is the scalar offset.
  Operand base, index, resource;
  int32_t offset = 0;
  /// Never more than the instruction touches.
  uint32_t bytes = 1;
  Operand loaded;
  llvm::SmallVector<Operand, 2> stored;
};

struct Instruction {
  enum class Flow : uint8_t {
    Next,
    ReadPc,
    /// These three go `distance` bytes past their own end.
    Branch,
    ConditionalBranch,
    RelativeCall,
    /// These two go to the address in `target`.
    Call,
    Jump,
    End,
    /// Not decoded, or a transfer of control that compilers do not emit.
    Unknown,
  };
  enum class Exec : uint8_t { Kept, Narrowed, Changed };
  /// Addressing of registers by an index that is only known at run time.
  enum class Indexing : uint8_t { None, Read, Write, On, Off };

  uint8_t size = 4;
  Flow flow = Flow::Next;
  Exec exec = Exec::Kept;
  Indexing indexing = Indexing::None;
  bool usesVcc = false, namesFlatScratch = false;
  /// 32 or 64 if it combines the mask of active lanes with another, as for a divergent branch.
  uint8_t maskBits = 0;
  /// Whether it may stand between the instructions of an address site.
  bool isFiller = false;
  int32_t distance = 0;
  Operand target;
  RegisterCounts registers;
  llvm::SmallVector<Step, 1> steps;
  Access access;
};

} // namespace offlink::device::verify
