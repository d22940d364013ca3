// The barrier of the current team.
//
// The hardware's barrier serves only a team that is the whole work-group: otherwise the waves
// outside the team are waiting at it for the region's end. So the team's waves count themselves.
// Lanes are never counted, as one that waited for another of its wave would stall it.
#pragma once

#include "embedded/openmp/Task.h"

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

INLINED void waitForTeam() {
  if (level() != 1)
    return;
  if (isSpmd() && outerTeamSize() == workGroupSize())
    gpu::syncWorkGroup();
  else
    waitForWaves(gpu::wavesFor(outerTeamSize()));
}
