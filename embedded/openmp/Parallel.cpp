// Parallel regions.
#include "embedded/openmp/Barrier.h"
#include "embedded/openmp/Kernel.h"

/// The link replaces this by `region(thread, thread, captures[0], ...)`. It is weak so that the
/// compiler concludes nothing from this body.
extern "C" [[gnu::weak]] void __offlink_call_region(void * /*region*/, int32_t * /*thread*/,
                                                    void ** /*captures*/, size_t /*count*/) {
  __builtin_trap();
}

namespace {

/// How many of a region's captured variables a team's memory has room for.
constexpr size_t teamCaptures = 32;

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): compilers pass no context.
TEAM_VARIABLE Address handedCaptures, captureRoom[teamCaptures];
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

INLINED uint32_t chooseTeamSize(bool isParallel, int32_t requested) {
  Settings settings = currentTask().settings;
  if (!isParallel || settings.activeLevels == 0)
    return 1;
  return teamSizeFor(requested > 0 ? requested : settings.threads);
}

/// The barrier that starts the region publishes this.
INLINED void describeRegion(uint32_t threads) {
  if (!hasWholeTeams() && isLeader()) {
    regionThreads = threads;
    gpu::store<gpu::inTeam>(&barrierCounter, 0U);
  }
  if (__offlink_may_keep_tasks && isLeader()) {
    const Task *tasks = waveTasks();
    regionSettings() = tasks ? tasks[gpu::lane()].settings : Settings();
  }
}

/// The captures are on the main thread's stack, which no worker can read.
INLINED void handToWorkers(void *work, void **captures, size_t count) {
  void **copies = count <= teamCaptures
                      ? (void **)captureRoom
                      : static_cast<void **>(allocateOrStop(count * sizeof(void *)));
  for (size_t i = 0; i < count; ++i)
    copies[i] = captures[i];
  handOver(handedCaptures, static_cast<void *>(copies));
  handOver(handedWork, work);
  gpu::syncWorkGroup();
  gpu::syncWorkGroup();
  if (count > teamCaptures)
    free(static_cast<void *>(copies));
}

/// Returns the tasks of the sequential part.
INLINED Task *enterOutermost() {
  Task *outside = waveTasks();
  setWaveTasks(nullptr);
  setInRegion(true);
  // A slower wave may have yet to read, in the sequential part, what the region will write.
  if (isSpmd())
    __offlink_aligned_barrier();
  return outside;
}

INLINED void leaveOutermost(Task *outside) {
  dropWaveTasks();
  if (isSpmd())
    __offlink_aligned_barrier();
  setInRegion(false);
  setWaveTasks(outside);
}

} // namespace

/// `work` wraps the region for a worker. Flang passes none, so its generic kernels run serially.
ENTRY [[gnu::always_inline]] void FORK(Location *, int32_t, int32_t isParallel, int32_t requested,
                                       int32_t /*binding*/, void *region, void *work,
                                       void **captures, size_t count FORK_OPTIONS) {
  bool isNested = __offlink_may_nest && isInRegion(), takesPart = true;
  Task enclosing;
  Task *outside = nullptr;
  if (isNested) {
    enclosing = ownTask();
    ownTask() = {enclosing.settings, enclosing.nesting + 1};
  } else {
    uint32_t threads = chooseTeamSize(isParallel && (work || isSpmd()), requested);
    describeRegion(threads);
    if (!isSpmd() && threads > 1)
      return handToWorkers(work, captures, count);
    takesPart = !__offlink_may_shrink_teams || !isSpmd() || gpu::thread() < threads;
    outside = enterOutermost();
  }
  if (int32_t thread = 0; takesPart)
    __offlink_call_region(region, &thread, captures, count);
  if (isNested)
    ownTask() = enclosing;
  else
    leaveOutermost(outside);
}

ENTRY void __kmpc_get_shared_variables(void ***captures) {
  *captures = static_cast<void **>(handedCaptures);
}

ENTRY uint16_t __kmpc_parallel_level(Location *, int32_t) { return level(); }

// The launch has fixed the teams, and threads have no places.
ENTRY void __kmpc_push_num_teams(Location *, int32_t, int32_t, int32_t) {}
ENTRY void __kmpc_push_num_teams_51(Location *, int32_t, int32_t, int32_t, int32_t) {}
ENTRY void __kmpc_push_proc_bind(Location *, int32_t, int32_t) {}

// Cancellation is never active.
ENTRY int32_t __kmpc_cancel(Location *, int32_t, int32_t) { return 0; }
ENTRY int32_t __kmpc_cancellationpoint(Location *, int32_t, int32_t) { return 0; }
