// Reductions. The compiler passes a list of a thread's variables, and functions that move and
// combine such lists. The thread that gets 1 back combines its list with the original variables.
#include "embedded/openmp/Kernel.h"

namespace {

/// Each lane fetches the list from `distance` lanes up, and combines it with its own. With
/// `someLanes`, a lane whose `place` is not less than that takes it for its own instead.
using Shuffle = void (*)(void *list, int16_t place, int16_t distance, int16_t method);
constexpr int16_t allLanes = 0, someLanes = 1;
/// Gives thread N the list of the first lane of wave N. The whole team calls it.
using Gather = void (*)(void *list, int32_t waves);
using Transfer = void (*)(void *buffer, uint32_t slot, void *list);

constexpr uint32_t halfWave = 32;

/// Leaves the first of `count` neighbouring lanes with the result.
INLINED void reduceHalfWave(void *list, Shuffle shuffle, uint32_t count) {
  for (; count > 1; count -= count / 2)
    shuffle(list, gpu::lane() % halfWave, count / 2, someLanes);
}

/// Leaves the first lane of each wave with its result.
INLINED void reduceWaves(void *list, Shuffle shuffle, uint32_t threads) {
  if (threads % gpu::waveSize() == 0) {
    for (uint32_t distance = halfWave / 2; distance > 0; distance /= 2)
      shuffle(list, 0, distance, allLanes);
    if (gpu::waveSize() > halfWave)
      shuffle(list, 0, halfWave, allLanes);
    return;
  }
  uint32_t thread = gpu::thread();
  reduceHalfWave(list, shuffle,
                 __builtin_elementwise_min(threads - (thread & -halfWave), halfWave));
  gpu::syncWave();
  if (gpu::waveSize() > halfWave && threads - (thread - gpu::lane()) > halfWave)
    shuffle(list, gpu::lane() == 0 ? 0 : halfWave, halfWave, someLanes);
}

INLINED uint32_t shuffleDown(uint32_t value, uint32_t distance) {
  // Only the first lane uses what crosses between the halves.
  return distance == halfWave ? gpu::readFromLane(value, halfWave)
                              : gpu::readAboveInOwnHalf(value, distance);
}

} // namespace

ENTRY uint32_t __kmpc_shuffle_int32(uint32_t value, int16_t distance, int16_t) {
  return shuffleDown(value, distance);
}

ENTRY uint64_t __kmpc_shuffle_int64(uint64_t value, int16_t distance, int16_t) {
  return uint64_t(shuffleDown(value >> 32, distance)) << 32 | shuffleDown(value, distance);
}

ENTRY int32_t __kmpc_nvptx_parallel_reduce_nowait_v2(Location *, uint64_t, void *list,
                                                     Shuffle shuffle, Gather gather) {
  uint32_t threads = teamSize(), thread = gpu::thread();
  if (threads == 1)
    return 1;
  reduceWaves(list, shuffle, threads);
  if (uint32_t waves = gpu::wavesFor(threads); waves > 1) {
    gather(list, waves);
    if (thread < waves)
      reduceHalfWave(list, shuffle, waves);
  }
  return thread == 0;
}

/// The compiler only passes this on to the next function.
ENTRY void *__kmpc_reduction_get_fixed_buffer() { return nullptr; }

/// Teams take the buffer's slots in the order of their arrival, in rounds. A team waits only for
/// those of earlier rounds, which are running already. The last to finish combines the slots.
ENTRY int32_t __kmpc_nvptx_teams_reduce_nowait_v2(Location *, void *, uint32_t slots, uint64_t,
                                                  void *list, Shuffle, Gather, Transfer copyToSlot,
                                                  Transfer addToSlot, Transfer copyFromSlot,
                                                  Transfer addFromSlot) {
  if (!isLeader())
    return 0;
  if (teamCount() == 1)
    return 1;
  auto *launch = static_cast<LaunchEnvironment *>(launchEnvironment);
  void *buffer = launch->reductionBuffer;
  uint32_t ticket = gpu::add<gpu::onDevice>(&launch->arrivedTeams, 1U), slot = ticket % slots;
  if (ticket < slots) {
    copyToSlot(buffer, slot, list);
  } else {
    while (gpu::load<gpu::onDevice>(&launch->finishedTeams) < ticket - slot)
      gpu::pause();
    gpu::acquireFromDevice();
    addToSlot(buffer, slot, list);
  }
  gpu::releaseToDevice();
  if (gpu::add<gpu::onDevice>(&launch->finishedTeams, 1U) + 1 != teamCount())
    return 0;
  gpu::acquireFromDevice();
  copyFromSlot(buffer, 0, list);
#pragma nounroll
  for (slot = 1; slot < __builtin_elementwise_min(slots, teamCount()); ++slot)
    addFromSlot(buffer, slot, list);
  return 1;
}
