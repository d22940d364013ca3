// The processors that the interpreter imitates.

#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_PROCESSOR_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_PROCESSOR_H

#include <array>

namespace offlink::stubs {

struct Processor {
  const char *name;
  /// With SRAM ECC, a load into one half of a register clears the other.
  bool hasSramEcc;
  /// The hardware, not the kernel's prologue, points a wave at its scratch.
  bool setsUpScratch;
  /// Stores have a counter of their own, which `s_waitcnt_vscnt` waits for.
  bool countsStoresApart;
  /// The device has several L2 caches. So a release must write one back, and an instruction says
  /// by `sc0` and `sc1` how far it reaches.
  bool hasSeveralL2;
};

constexpr std::array processors = {
    Processor{.name = "gfx90a", .hasSramEcc = true},
    Processor{.name = "gfx942", .hasSramEcc = true, .setsUpScratch = true, .hasSeveralL2 = true},
    Processor{.name = "gfx1100", .setsUpScratch = true, .countsStoresApart = true},
};

/// What decides the meaning of an instruction's bits.
struct Isa {
  const Processor *processor;
  unsigned waveSize;
};

} // namespace offlink::stubs

#endif
