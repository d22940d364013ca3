// Follows the values that come from unwritten memory, without a rule for each instruction.
//
// Imagine a twin of the run in which unwritten memory holds other bytes. Each register and word of
// memory has a difference: its value XOR the twin's. An instruction that names a register with a
// difference is executed for the twin too. So a value that is masked out or only copied does no
// harm, and a report means that the twin would branch elsewhere or use another address.

#ifndef OFFLINK_RUNTIME_STUBS_SANITIZER_TWIN_H
#define OFFLINK_RUNTIME_STUBS_SANITIZER_TWIN_H

#include "runtime-stubs/sanitizer/Outstanding.h"

#include <bitset>

namespace offlink::stubs {

enum class Space : uint8_t { Global, Lds, Scratch };

/// The load that brought a difference into the registers.
struct Origin {
  uint64_t pc, address;
  Space space;
  uint8_t lane;
};

/// The twin of one wave's registers.
class Twin {
public:
  struct Finding {
    const char *what;
    unsigned lane;
    Origin origin;
  };

  bool differs(const Operand &operand) const {
    for (unsigned slot = slotOf(operand), end = slot + operand.count; slot < end; ++slot)
      if (differing[slot])
        return true;
    return false;
  }
  /// Of the register `word` places after the operand's first.
  uint32_t difference(const Operand &operand, unsigned word, unsigned lane) const;
  const Origin &originOf(const Operand &operand) const;

  /// Gives these lanes of a vector register, or with lane 0 a scalar one, their differences.
  void set(unsigned slot, uint64_t lanes, const Row &values, const Origin &origin);
  void clear(const Operand &operand, uint64_t lanes);

  /// Whether execute() is needed, rather than the action alone.
  bool isConcerned(const Effects &effects, const Wave &wave) const;
  /// Executes an instruction without memory access, for the wave and for its twin. `twin` is room
  /// for the latter.
  std::optional<Finding> execute(const Action &action, const Effects &effects, Wave &wave,
                                 Wave &twin);

private:
  struct Storage {
    std::array<Row, firstScalarSlot> vectors;
    std::array<uint32_t, 128> scalars = {};
    std::array<Origin, registerSlots> origins;
  };

  Origin originOfSources(const Effects &effects) const;
  void copyTo(Wave &twin, const Wave &wave, llvm::ArrayRef<Operand> registers) const;
  void compare(const Wave &twin, const Wave &wave, llvm::ArrayRef<Operand> registers,
               const Origin &origin);

  /// The stored difference of any other register means nothing.
  std::bitset<registerSlots> differing;
  bool sccDiffers = false;
  Origin sccOrigin = {};
  /// Most waves never need it.
  std::unique_ptr<Storage> storage;
};

} // namespace offlink::stubs

#endif
