// Which threads run what.
//
// In an SPMD kernel every thread runs the sequential part, and the first threads of the work-group
// form a region's team. In a generic kernel the first lane of the last wave, the main thread, runs
// that part alone, and hands each region to workers in the other waves. It runs a region with a
// team of one itself. A nested region always has a team of one.
#pragma once

#include "embedded/openmp/Facts.h"
#include "embedded/openmp/Release.h"

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): compilers pass no context.
static TEAM_VARIABLE bool kernelIsSpmd;
/// The size of the outermost region's team, unless facts make it the work-group's.
static TEAM_VARIABLE uint32_t regionThreads;
/// By wave, so that entering and leaving a region needs no barrier of its own.
static TEAM_VARIABLE bool waveIsInRegion[gpu::mostWaves];
/// The low half counts the waves at a barrier of part of a work-group, the high half the barriers.
static TEAM_VARIABLE uint32_t barrierCounter;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

INLINED uint32_t workGroupSize(int axis = 0) {
  uint32_t size = __offlink_has_hidden_sizes ? gpu::hiddenArguments()->threads[axis]
                                             : gpu::packet()->threads[axis];
  __builtin_assume(size - 1 < gpu::mostThreads);
  return size;
}

INLINED uint32_t teamCount(int axis = 0) {
  return __offlink_has_hidden_sizes ? gpu::hiddenArguments()->teams[axis]
                                    : gpu::packet()->gridThreads[axis] / workGroupSize(axis);
}

/// LLVM would put the load off until its first use, which then waits for memory a second time.
INLINED uint32_t teamCountAtOnce() {
  return __offlink_has_hidden_sizes ? *(volatile READ_ONLY uint32_t *)gpu::hiddenArguments()->teams
                                    : teamCount();
}

INLINED bool isSpmd() { return __kmpc_is_spmd_exec_mode(); }
INLINED uint32_t mainThread() { return (workGroupSize() - 1) & -gpu::waveSize(); }
/// The one thread that acts for the sequential part.
INLINED bool isLeader() { return gpu::thread() == (isSpmd() ? 0 : mainThread()); }

/// OpenMPOpt's state machines count them like this too.
INLINED uint32_t workerCount() {
  return __builtin_elementwise_sub_sat(workGroupSize(), gpu::waveSize());
}

INLINED uint32_t largestTeam() {
  return isSpmd() ? workGroupSize() : __builtin_elementwise_max(workerCount(), 1U);
}

INLINED uint32_t teamSizeFor(int32_t requested) {
  return requested > 0 ? __builtin_elementwise_min(uint32_t(requested), largestTeam())
                       : largestTeam();
}

INLINED bool isInRegion() { return !__offlink_may_ask_outside || waveIsInRegion[gpu::wave()]; }

INLINED void setInRegion(bool isIn) {
  if (__offlink_may_ask_outside)
    waveIsInRegion[gpu::wave()] = isIn;
}

INLINED bool hasWholeTeams() { return !__offlink_may_shrink_teams && isSpmd(); }

// These two hold inside a region.
INLINED uint32_t outerTeamSize() { return hasWholeTeams() ? workGroupSize() : regionThreads; }
INLINED uint32_t outerThreadNumber() {
  return isSpmd() || gpu::thread() < regionThreads ? gpu::thread() : 0;
}

INLINED void *allocateOrStop(size_t bytes) {
  void *block = malloc(bytes);
  if (!block)
    __builtin_trap();
  return block;
}
