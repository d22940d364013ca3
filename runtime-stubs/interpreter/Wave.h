#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_WAVE_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_WAVE_H

#include "runtime-stubs/interpreter/Memory.h"
#include "runtime-stubs/interpreter/Processor.h"

#include <array>
#include <bit>
#include <span>
#include <string>

namespace llvm {
class Twine;
} // namespace llvm

namespace offlink::stubs {

constexpr unsigned maxWaveSize = 64;

/// One vector register. A 64-bit value lies in two consecutive rows.
using Row = std::array<uint32_t, maxWaveSize>;

/// Named scalar registers, numbered as CDNA encodes them. On RDNA, those below VCC are ordinary.
enum ScalarRegister : uint8_t {
  FlatScratch = 102,
  XnackMask = 104,
  Vcc = 106,
  M0 = 124,
  Exec = 126
};

/// Accumulation registers follow the ordinary vector registers in Wave::vectors.
constexpr unsigned firstAccumulator = 256;

/// Flat addresses with these upper halves mean LDS and scratch. No host pointer has them.
constexpr uint64_t sharedAperture = uint64_t(0x10000) << 32;
constexpr uint64_t privateAperture = uint64_t(0x20000) << 32;

/// Fills whatever a kernel did not ask to have set up. It is no address, size or id that works.
constexpr uint32_t poison = 0xbad0bad0;

/// Fields of the MODE register.
enum ModeBits : uint32_t {
  RoundingBits = 0xf,
  KeepSingleDenormalInputs = 0x10,
  KeepSingleDenormalResults = 0x20,
  /// Half and double precision share these.
  KeepOtherDenormalInputs = 0x40,
  KeepOtherDenormalResults = 0x80,
  DenormalBits = 0xf0,
  IndexVectorRegisters = 1 << 27,
};

struct RegisterCounts {
  unsigned scalars = 0;
  /// VCC, XNACK_MASK and FLAT_SCRATCH, which take the top of a wave's scalar registers.
  unsigned specialScalars = 0;
  unsigned vectors = 0;
  unsigned accumulators = 0;
};

/// What the waves of one dispatch have in common.
struct SharedState {
  const Memory &memory;
  Isa isa;
  RegisterCounts allotted;
  bool mayWriteConstants;
  std::array<Region, 4> recentRegions = {};
  /// Set by whatever may let a waiting wave go on: a store of a new value, a reading of the clock.
  bool progressed = false;
};

enum class Access : uint8_t { Read, Write };

struct Fault {
  std::string cause;
  unsigned lane;
  /// In global memory, if an access there is the cause.
  std::optional<uint64_t> address;
};

struct Wave {
  enum class State : uint8_t { Running, Sleeping, AtBarrier, Ended, Faulted };

  alignas(64) std::array<Row, 2 * firstAccumulator> vectors;
  std::array<uint32_t, 128> scalars;
  bool scc;
  uint32_t mode;
  /// While an instruction executes, the address of the next.
  uint64_t pc;
  State state;
  Fault fault;

  SharedState *shared;
  std::span<std::byte> lds;
  /// Each lane has `scratchSize` bytes, `scratchStride` apart.
  std::byte *scratch;
  uint32_t scratchSize;
  uint32_t scratchStride;
  /// The address that the kernel's prologue must arrive at for this wave's scratch. Where the
  /// hardware sets scratch up, it is zero unless the descriptor asks for that.
  uint64_t scratchBase;
  /// A checksum of the changes to scratch, which no other wave can see and so is no progress.
  uint64_t scratchDigest;

  uint64_t pair(unsigned index) const {
    return scalars[index] | uint64_t(scalars[index + 1]) << 32;
  }
  void setPair(unsigned index, uint64_t value) {
    scalars[index] = value;
    scalars[index + 1] = value >> 32;
  }
  uint64_t exec() const { return pair(Exec); }

  void noteStore(const std::byte *place, uint64_t old, uint64_t stored) {
    if (uint64_t offset = addressOf(place) - addressOf(scratch);
        offset < scratchStride * maxWaveSize)
      scratchDigest += (stored - old) * ((offset * 0x9e3779b97f4a7c15 >> 20) | 1);
    else if (stored != old)
      shared->progressed = true;
  }

  /// Ends the run. The first cause is the one reported.
  void stop(const llvm::Twine &cause, std::optional<unsigned> lane = std::nullopt);

  // Each of these checks an access and gives its place in host memory, or stops and gives null.
  std::byte *globalAt(uint64_t address, unsigned size, Access access) {
    const Region &region = shared->recentRegions.front();
    if (region.contains(address) && size <= region.bytesFrom(address) &&
        (access == Access::Read || region.kind != MemoryKind::ReadOnlyImage))
      return pointerTo(address);
    return findGlobal(address, size, access);
  }
  std::byte *ldsAt(uint32_t offset, unsigned size, Access access) {
    if (uint64_t(offset) + size <= lds.size() ||
        allowOverrun("LDS", offset, size, access, lds.size()))
      return lds.data() + offset;
    return nullptr;
  }
  std::byte *scratchAt(unsigned lane, uint32_t offset, unsigned size, Access access) {
    if (uint64_t(offset) + size <= scratchSize ||
        allowOverrun("scratch", offset, size, access, scratchSize))
      return scratch + size_t(lane) * scratchStride + offset;
    return nullptr;
  }
  std::byte *flatAt(unsigned lane, uint64_t address, unsigned size, Access access);

  /// Whether `base`, which the kernel derived from `source`, is this wave's scratch. Stops if not.
  bool checkScratchBase(uint64_t base, const char *source);

private:
  std::byte *findGlobal(uint64_t address, unsigned size, Access access);
  bool allowOverrun(const char *space, uint32_t offset, unsigned size, Access access,
                    uint64_t limit);
};

/// The most that a permitted read goes past the end of LDS or of a lane's scratch.
constexpr unsigned overrunPadding = 16;

/// The lanes of a mask in rising order, for a range-based loop.
class LanesOf {
public:
  explicit LanesOf(uint64_t mask) : mask(mask) {}
  LanesOf begin() const { return *this; }
  LanesOf end() const { return LanesOf(0); }
  unsigned operator*() const { return std::countr_zero(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const LanesOf &) const = default;

private:
  uint64_t mask;
};

} // namespace offlink::stubs

#endif
