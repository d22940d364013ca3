#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_MEMORYINSTRUCTION_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_MEMORYINSTRUCTION_H

#include "runtime-stubs/interpreter/Addressing.h"
#include "runtime-stubs/interpreter/Atomics.h"

namespace offlink::stubs {

/// How much one lane moves, and where a value of less than 32 bits sits in its register.
struct Width {
  enum Part : uint8_t { Whole, LowHalf, HighHalf };

  unsigned bytes = 0;
  bool isSigned = false;
  Part part = Whole;
  /// The bits of its register that a load leaves alone.
  uint32_t kept = 0;

  unsigned registers() const { return (bytes + 3) / 4; }

  /// What a register that held `old` holds after a load of less than 32 bits.
  uint32_t place(uint32_t loaded, uint32_t old) const {
    if (isSigned)
      loaded = extractField(int32_t(loaded), 0, 8 * bytes);
    return (part == HighHalf  ? loaded << 16
            : part == LowHalf ? loaded & 0xffff
                              : loaded) |
           (old & kept);
  }
};

/// One access by each lane. The LDS instructions with a `2` in their name make two.
struct Transfer {
  Addressing addressing;
  /// Where a load's value goes, or a store's value or an atomic's first argument comes from.
  unsigned firstRegister;
};

/// A vector load, store or atomic of any family and processor.
struct MemoryInstruction {
  enum class Operation : uint8_t { Load, Store, Atomic };

  Operation operation;
  Width width;
  llvm::SmallVector<Transfer, 1> transfers;
  /// A load or store that passes the caches which only some waves share.
  bool isCoherent = false;

  Atomic atomic = {};
  unsigned secondArgument = 0;
  /// Off if an atomic returns nothing.
  Operand result;

  Access access() const { return operation == Operation::Load ? Access::Read : Access::Write; }

  /// Nothing if it is another kind of instruction.
  static std::optional<MemoryInstruction> parse(Syntax &syntax);
};

struct ScalarLoad {
  Operand result, base, offset;
  uint64_t immediate;

  uint64_t address(const Wave &wave) const {
    return (base.read(wave) + offset.read(wave) + immediate) & ~uint64_t(3);
  }

  static std::optional<ScalarLoad> parse(Syntax &syntax);
};

} // namespace offlink::stubs

#endif
