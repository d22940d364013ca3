#ifndef OFFLINK_RUNTIME_STUBS_SANITIZER_WATCHEDACCESS_H
#define OFFLINK_RUNTIME_STUBS_SANITIZER_WATCHEDACCESS_H

#include "runtime-stubs/sanitizer/WatchedWave.h"

namespace offlink::stubs {

/// A vector memory instruction, just before it executes. This moves the twin's data, and shows each
/// word to the search for races.
class WatchedWave::Access {
public:
  Access(WatchedWave &watched, const MemoryInstruction &instruction)
      : watched(watched), wave(watched.wave), instruction(instruction) {}

  /// `result` is off if it has none.
  void run(const Operand &result);

private:
  /// Where one lane's access begins: a global address, or an offset in LDS or its stack.
  struct Spot {
    Space space;
    unsigned lane;
    uint64_t address;
    const std::byte *bytes;
  };

  /// As many bytes as one lane can move.
  using Data = std::array<uint32_t, 4>;

  Spot spotOf(const std::byte *place, unsigned lane);
  uint32_t *differenceAt(const Spot &spot, uint64_t address);
  Data readDifferences(const Spot &spot);
  void writeDifferences(const Spot &spot, const Data &data);
  /// With `differences`, the twin's part of those registers.
  Data argument(unsigned first, unsigned lane, bool differences) const;
  void addTouches(const Spot &spot, const Data *before, const Data *after);

  void load(const Transfer &transfer, const Places &places);
  void store(const Transfer &transfer, const Places &places);
  void update(const Transfer &transfer, const Places &places);
  void giveDifferences(unsigned first, const std::array<Row, 4> &rows);
  void issue(const Operand &result);
  void checkRaces(const Operand &result);

  WatchedWave &watched;
  Wave &wave;
  const MemoryInstruction &instruction;
  llvm::SmallVector<Touch, 4 * maxWaveSize> globalTouches, ldsTouches;
  bool reachesLds = false, reachesMemory = false;
  /// Of the first difference that has been read.
  std::optional<Origin> origin;
};

} // namespace offlink::stubs

#endif
