// The barrier of the current team.
//
// The hardware's barrier serves only a team that is the whole work-group: otherwise the waves
// outside the team are waiting at it for the region's end. So the team's waves count themselves.
// Lanes are never counted, as one that waited for another of its wave would stall it.
#pragma once

#include "embedded/openmp/Task.h"

// The link inlines these two after optimising, once it has removed those that order nothing. It may
// remove only the second, which all threads of the work-group reach by the same call.
// NOLINTBEGIN(misc-definitions-in-headers): the runtime is one module.
extern "C" [[gnu::noinline]] void __offlink_barrier() { gpu::syncWorkGroup(); }
extern "C" [[gnu::noinline]] void __offlink_aligned_barrier() { gpu::syncWorkGroup(); }
// NOLINTEND(misc-definitions-in-headers)

INLINED void waitForWaves(uint32_t waves) {
  constexpr uint32_t halfBits = 16, oneBarrier = 1 << halfBits;
  gpu::releaseToTeam();
  gpu::syncWave();
  if (waves > 1 && gpu::lane() == 0) {
    uint32_t ticket = gpu::add<gpu::inTeam>(&barrierCounter, 1U);
    if (ticket % oneBarrier + 1 == waves)
      gpu::add<gpu::inTeam>(&barrierCounter, oneBarrier - waves);
    else
      do
        gpu::pause();
      while (gpu::load<gpu::inTeam>(&barrierCounter) >> halfBits == ticket >> halfBits);
  }
  gpu::syncWave();
  gpu::acquireFromTeam();
}

INLINED void waitForOuterTeam() {
  if (isSpmd() && outerTeamSize() == workGroupSize())
    __offlink_barrier();
  else
    waitForWaves(gpu::wavesFor(outerTeamSize()));
}

INLINED void waitForTeam() {
  if (level() == 1)
    waitForOuterTeam();
}
