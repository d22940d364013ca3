// Reductions. The compiler passes a list of a thread's variables, and functions that move and
// combine such lists. The thread that gets 1 back combines its list with the original variables.
// The order of combining depends only on the launch, so each run gives the same bits.
#include "embedded/openmp/Barrier.h"
#include "embedded/openmp/Kernel.h"

namespace {

/// Fetches another thread's list, by calling __kmpc_shuffle with `source` for each word of it.
/// `method` and `place` say what becomes of that list.
using Shuffle = void (*)(void *list, int16_t place, int16_t source, int16_t method);
using Transfer = void (*)(void *buffer, uint32_t slot, void *list);

constexpr uint32_t halfWave = 32, row = 16;

/// Smaller numbers are distances to a higher lane.
enum Source : uint8_t { waveOfLane = 64, otherRow, aroundRow };

INLINED void combine(void *list, Shuffle shuffle, uint32_t source, bool takesPart = true) {
  constexpr int16_t combineIfPlaceIsEven = 2;
  shuffle(list, !takesPart, source, combineIfPlaceIsEven);
}

INLINED void replaceBy(void *list, Shuffle shuffle, uint32_t source) {
  constexpr int16_t copyIfPlaceIsHigher = 1;
  shuffle(list, INT16_MAX, source, copyIfPlaceIsHigher);
}

/// Leaves the first lane of each half with the result of that half's lanes below `count`.
INLINED void reduceHalves(void *list, Shuffle shuffle, uint32_t count) {
  // The remainder shows, wherever the helper is inlined, that no other kind of source occurs.
#pragma nounroll
  for (uint32_t distance = 1; distance < __builtin_elementwise_min(count, halfWave); distance *= 2)
    combine(list, shuffle, gpu::opaque(distance) % halfWave, gpu::lane() + distance < count);
}

INLINED void reduceLanes(void *list, Shuffle shuffle, uint32_t count) {
  reduceHalves(list, shuffle, count);
  if (gpu::waveSize() > halfWave && count > halfWave)
    combine(list, shuffle, halfWave);
}

INLINED void reduceWholeWave(void *list, Shuffle shuffle) {
#pragma unroll
  for (uint32_t step = 1; step < row; step *= 2)
    combine(list, shuffle, aroundRow + step);
  combine(list, shuffle, otherRow);
  if (gpu::waveSize() > halfWave)
    combine(list, shuffle, halfWave);
}

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): compilers pass no context.
TEAM_VARIABLE uint64_t waveResults[gpu::mostWaves];

/// Thread N and the first lane of wave N swap their values. The whole team calls it. A mere copy
/// would leave two threads to destroy the same object.
template <class Word> INLINED Word swapWithWaves(Word value) {
  using TeamWord = __attribute__((address_space(3))) Word;
  auto &ofWave = *(TeamWord *)&waveResults[gpu::wave()];
  bool isFirstLane = gpu::lane() == 0;
  if (isFirstLane)
    ofWave = value;
  waitForOuterTeam();
  if (gpu::thread() < gpu::wavesFor(outerTeamSize())) {
    auto &ofThread = *(TeamWord *)&waveResults[gpu::thread()];
    Word taken = ofThread;
    ofThread = value;
    value = taken;
  }
  waitForOuterTeam();
  return isFirstLane ? ofWave : value;
}

INLINED uint32_t readInWave(uint32_t value, uint32_t source) {
  // Only the first lane uses what crosses between the halves.
  if (source < waveOfLane)
    return source == halfWave ? gpu::readFromLane(value, halfWave)
                              : gpu::readInOwnHalf(value, gpu::thread() + source);
  switch (__offlink_has_row_moves ? source - aroundRow : 0) {
  case 1:
    return gpu::readAroundRow<1>(value);
  case 2:
    return gpu::readAroundRow<2>(value);
  case 4:
    return gpu::readAroundRow<4>(value);
  case 8:
    return gpu::readAroundRow<8>(value);
  default:
    return gpu::readInOtherRow(value);
  }
}

/// The buffer has a slot for each team, or else teams share them in rounds. A team then waits for
/// those of earlier rounds, which have started before it. Returns whether it was the last to end.
INLINED bool leaveInBuffer(LaunchEnvironment *launch, uint32_t slots, void *list,
                           Transfer copyToSlot, Transfer addToSlot) {
  uint32_t slot = gpu::team() % slots;
  if (!addToSlot || gpu::team() < slots) {
    copyToSlot(launch->reductionBuffer, slot, list);
  } else {
    while (gpu::load<gpu::onDevice>(&launch->finishedTeams) < gpu::team() - slot)
      gpu::pause();
    gpu::acquireFromDevice();
    addToSlot(launch->reductionBuffer, slot, list);
  }
  gpu::releaseToDevice();
  return gpu::add<gpu::onDevice>(&launch->finishedTeams, 1U) + 1 == teamCount();
}

/// The last team combines the slots. Its first wave does that together in an SPMD kernel whose
/// lanes have variables of their own. The link says so by taking away `gather`, which has no other
/// use here, and then passes the launch's environment for the source location.
INLINED bool reduceOverTeams(Location *location, uint32_t slots, void *list, Shuffle shuffle,
                             const void *gather, Transfer copyToSlot, Transfer addToSlot,
                             Transfer copyFromSlot, Transfer addFromSlot) {
  bool usesWave = !gather;
  auto *launch = usesWave ? reinterpret_cast<LaunchEnvironment *>(location) : launchEnvironment();
  if (teamCount() == 1 || (usesWave ? gpu::wave() != 0 : !isLeader()))
    return isLeader();
  bool isLast = isLeader() && leaveInBuffer(launch, slots, list, copyToSlot, addToSlot);
  if (!(usesWave ? lanesWhere(isLast) : isLast))
    return false;
  gpu::syncWave();
  gpu::acquireFromDevice();
  void *buffer = launch->reductionBuffer;
  slots = __builtin_elementwise_min(slots, teamCount());
  uint32_t lanes = usesWave ? __builtin_elementwise_min(workGroupSize(), gpu::waveSize()) : 1;
  uint32_t slot = usesWave ? gpu::lane() : 0;
  if (slot >= slots)
    return false;
  copyFromSlot(buffer, slot, list);
#pragma nounroll
  for (slot += lanes; slot < slots; slot += lanes)
    addFromSlot(buffer, slot, list);
  if (usesWave)
    reduceLanes(list, shuffle, __builtin_elementwise_min(lanes, slots));
  return isLeader();
}

} // namespace

ENTRY [[gnu::always_inline]] uint32_t __kmpc_shuffle_int32(uint32_t value, uint16_t source,
                                                           int16_t) {
  return source == waveOfLane ? swapWithWaves(value) : readInWave(value, source);
}

ENTRY [[gnu::always_inline]] uint64_t __kmpc_shuffle_int64(uint64_t value, uint16_t source,
                                                           int16_t) {
  return source == waveOfLane
             ? swapWithWaves(value)
             : uint64_t(readInWave(value >> 32, source)) << 32 | readInWave(value, source);
}

ENTRY [[gnu::always_inline]] int32_t __kmpc_nvptx_parallel_reduce_nowait_v2(Location *, uint64_t,
                                                                            void *list,
                                                                            Shuffle shuffle,
                                                                            const void *) {
  if (level() != 1 || (!isSpmd() && outerTeamSize() == 1))
    return 1;
  uint32_t threads = outerTeamSize();
  if (__offlink_has_row_moves && threads % gpu::waveSize() == 0)
    reduceWholeWave(list, shuffle);
  else
    reduceLanes(
        list, shuffle,
        __builtin_elementwise_min(threads - (gpu::thread() - gpu::lane()), gpu::waveSize()));
  replaceBy(list, shuffle, waveOfLane);
  if (gpu::wave() == 0)
    reduceHalves(list, shuffle, gpu::wavesFor(threads));
  return gpu::thread() == 0;
}

#if REDUCTION_HAS_SLOT_FOR_EACH_TEAM
ENTRY [[gnu::always_inline]] int32_t
__kmpc_gpu_xteam_reduce_nowait(Location *location, void *list, Shuffle shuffle, const void *gather,
                               Transfer copyToSlot, Transfer copyFromSlot, Transfer addFromSlot) {
  constexpr uint32_t moreThanAnyLaunch = 1U << 31;
  return reduceOverTeams(location, moreThanAnyLaunch, list, shuffle, gather, copyToSlot, nullptr,
                         copyFromSlot, addFromSlot);
}
#else
/// The compiler only passes this on to the next function.
ENTRY void *__kmpc_reduction_get_fixed_buffer() { return nullptr; }

ENTRY [[gnu::always_inline]] int32_t
__kmpc_nvptx_teams_reduce_nowait_v2(Location *location, void *, uint32_t slots, uint64_t,
                                    void *list, Shuffle shuffle, const void *gather,
                                    Transfer copyToSlot, Transfer addToSlot, Transfer copyFromSlot,
                                    Transfer addFromSlot) {
  return reduceOverTeams(location, slots, list, shuffle, gather, copyToSlot, addToSlot,
                         copyFromSlot, addFromSlot);
}
#endif
