// The processors that the interpreter imitates.

#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_PROCESSOR_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_PROCESSOR_H

#include <array>
#include <cstdint>

namespace offlink::stubs {

struct Processor {
  const char *name;
  /// The target whose code runs on the processor's whole family. Empty if there is none.
  const char *genericName;
  /// The numbers of those two in an ELF header's flags.
  uint8_t machine, genericMachine;
  /// What runtimes report.
  uint16_t major, minor, chipId, memoryBusWidth;
  uint32_t l1Size, l2Size;
  /// RDNA 3, as opposed to CDNA. It has waves of 32, 106 scalar registers for every wave, no
  /// accumulation registers, and neither SRAM ECC nor XNACK.
  bool isRdna;
  /// With SRAM ECC, a load into one half of a register clears the other.
  bool hasSramEcc;
  /// The hardware, not the kernel's prologue, points a wave at its scratch.
  bool setsUpScratch;
  /// Stores have a counter of their own, which `s_waitcnt_vscnt` waits for.
  bool countsStoresApart;
  /// The device has several L2 caches. So a release must write one back, and an instruction says
  /// by `sc0` and `sc1` how far it reaches.
  bool hasSeveralL2;

  /// On RDNA, a kernel may ask for 64 instead.
  constexpr unsigned defaultWaveSize() const { return isRdna ? 32 : 64; }
  constexpr unsigned simdsPerComputeUnit() const { return isRdna ? 2 : 4; }
  /// The 32-bit vector registers of one SIMD, counting each lane's, and the steps in which a wave
  /// takes them.
  constexpr unsigned registersPerSimd() const { return isRdna ? 1536 * 32 : 512 * 64; }
  constexpr unsigned registerGranule() const { return isRdna ? 24 * 32 : 8 * 64; }
};

/// In the order in which they are preferred.
inline constexpr std::array processors = {
    Processor{.name = "gfx90a",
              .genericName = "",
              .machine = 0x3f,
              .major = 9,
              .minor = 0,
              .chipId = 0x740f,
              .memoryBusWidth = 4096,
              .l1Size = 16 << 10,
              .l2Size = 8 << 20,
              .hasSramEcc = true},
    Processor{.name = "gfx942",
              .genericName = "gfx9-4-generic",
              .machine = 0x4c,
              .genericMachine = 0x5f,
              .major = 9,
              .minor = 4,
              .chipId = 0x74a1,
              .memoryBusWidth = 8192,
              .l1Size = 32 << 10,
              .l2Size = 4 << 20,
              .hasSramEcc = true,
              .setsUpScratch = true,
              .hasSeveralL2 = true},
    Processor{.name = "gfx1100",
              .genericName = "gfx11-generic",
              .machine = 0x41,
              .genericMachine = 0x54,
              .major = 11,
              .minor = 0,
              .chipId = 0x744c,
              .memoryBusWidth = 384,
              .l1Size = 32 << 10,
              .l2Size = 6 << 20,
              .isRdna = true,
              .setsUpScratch = true,
              .countsStoresApart = true},
};

/// What decides the meaning of an instruction's bits.
struct Isa {
  const Processor *processor;
  unsigned waveSize;

  /// The bits of a pair of scalar registers that stand for lanes.
  uint64_t allLanes() const { return ~uint64_t(0) >> (64 - waveSize); }
};

} // namespace offlink::stubs

#endif
