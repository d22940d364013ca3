// Parallel regions.
#include "embedded/openmp/Barrier.h"
#include "embedded/openmp/Kernel.h"

namespace {

/// The most variables that a region may capture, and how many of them a team's memory has room for.
constexpr size_t mostCaptures = 128, teamCaptures = 32;

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): compilers pass no context.
TEAM_VARIABLE Address handedCaptures, captureRoom[teamCaptures];
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

template <class, size_t... numbers> struct CallWith {
  template <size_t> using Capture = void *;
  INLINED static void captures(void *region, int32_t *thread, void **captures) {
    reinterpret_cast<void (*)(int32_t *, int32_t *, Capture<numbers>...)>(region)(
        thread, thread, captures[numbers]...);
  }
};

/// A region takes each capture as a parameter. The link removes the cases that a kernel cannot
/// take.
INLINED void callRegion(void *region, void **captures, size_t count) {
  int32_t thread = 0;
#define CASE(n)                                                                                    \
  case n:                                                                                          \
    return __make_integer_seq<CallWith, size_t, n>::captures(region, &thread, captures);
#define CASES_4(n) CASE(n) CASE((n) + 1) CASE((n) + 2) CASE((n) + 3)
#define CASES_16(n) CASES_4(n) CASES_4((n) + 4) CASES_4((n) + 8) CASES_4((n) + 12)
#define CASES_64(n) CASES_16(n) CASES_16((n) + 16) CASES_16((n) + 32) CASES_16((n) + 48)
  switch (count) {
    CASES_64(0)
    CASES_64(64)
    CASE(mostCaptures)
  default:
    __builtin_trap();
  }
}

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
  if (takesPart)
    callRegion(region, captures, count);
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
