// The standard's routines about threads, teams and the settings of a task.
#include "embedded/openmp/Task.h"

// OpenMPOpt merges a function's calls of these, even across the start of a region that has been
// inlined into it. So they must be inlined first.
#define QUERY ROUTINE [[gnu::always_inline]]

QUERY int omp_get_thread_num() { return threadNumber(); }
QUERY int omp_get_num_threads() { return teamSize(); }
QUERY int omp_get_level() { return level(); }
QUERY int omp_get_active_level() { return isInRegion() && outerTeamSize() > 1; }
QUERY int omp_in_parallel() { return isInRegion() && outerTeamSize() > 1; }
QUERY int omp_get_thread_limit() { return largestTeam(); }
QUERY int omp_get_team_num() { return gpu::team(); }
QUERY int omp_get_num_teams() { return teamCount(); }

QUERY int omp_get_ancestor_thread_num(uint32_t atLevel) {
  return atLevel > level() ? -1 : atLevel == 1 ? outerThreadNumber() : 0;
}

QUERY int omp_get_team_size(uint32_t atLevel) {
  return atLevel > level() ? -1 : atLevel == 1 ? outerTeamSize() : 1;
}

ROUTINE void omp_set_num_threads(int threads) {
  ownTask().settings.threads = __builtin_elementwise_max(threads, 1);
}

QUERY int omp_get_max_threads() {
  uint32_t threads = currentTask().settings.threads;
  return threads ? threads : largestTeam();
}

/// A static schedule without a chunk has a block for each thread.
ROUTINE void omp_set_schedule(uint32_t schedule, int chunk) {
  constexpr uint8_t isStatic = 1;
  Settings &settings = ownTask().settings;
  settings.schedule = schedule;
  settings.chunk = chunk > 0 ? chunk : static_cast<uint8_t>(schedule) != isStatic;
}

QUERY void omp_get_schedule(uint32_t *schedule, int *chunk) {
  Settings settings = currentTask().settings;
  *schedule = settings.schedule;
  *chunk = settings.chunk;
}

ROUTINE void omp_set_max_active_levels(int levels) {
  if (levels >= 0)
    ownTask().settings.activeLevels = levels > 0;
}

QUERY int omp_get_max_active_levels() { return currentTask().settings.activeLevels; }
ROUTINE int omp_get_supported_active_levels() { return 1; }

ROUTINE void omp_set_default_allocator(uintptr_t allocator) {
  ownTask().settings.allocator = allocator;
}

QUERY uintptr_t omp_get_default_allocator() { return currentTask().settings.allocator; }

// Only the host starts teams, so these settings keep their first values.
ROUTINE int omp_get_max_teams() { return 0; }
ROUTINE int omp_get_teams_thread_limit() { return 0; }

// The standard lets a device do without these features.
ROUTINE void omp_set_dynamic(int) {}
ROUTINE int omp_get_dynamic() { return 0; }
ROUTINE void omp_set_nested(int) {}
ROUTINE int omp_get_nested() { return 0; }
ROUTINE int omp_get_cancellation() { return 0; }
ROUTINE int omp_get_proc_bind() { return 0; }
ROUTINE int omp_get_num_places() { return 0; }
ROUTINE int omp_get_place_num() { return -1; }
ROUTINE int omp_get_place_num_procs(int) { return 0; }
ROUTINE void omp_get_place_proc_ids(int, int *) {}
ROUTINE int omp_get_partition_num_places() { return 0; }
ROUTINE void omp_get_partition_place_nums(int *) {}
