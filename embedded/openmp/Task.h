// The state of the task that a thread is running.
//
// Most threads never change any, and share what their region inherited. The first change in a wave
// takes a Task for each of its lanes from the heap, until the region ends. An explicit task or a
// nested region changes the thread's Task in place, and restores it at its end.
#pragma once

#include "embedded/openmp/Team.h"

/// The internal control variables that a task can set, and passes on.
struct Settings {
  /// 0 stands for as many as there are.
  uint32_t threads = 0;
  /// As omp_sched_t numbers them.
  uint32_t schedule = 1;
  int32_t chunk = 1;
  uint32_t activeLevels = 1;
  uintptr_t allocator = 1;
};

struct Task {
  Settings settings;
  /// How many regions are around it, less the outermost.
  uint32_t nesting = 0;
  bool isExplicit = false, isFinal = false;
  bool isInDoacrossLoop = false;
};

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): compilers pass no context.
static TEAM_VARIABLE uintptr_t tasksOfWave[gpu::mostWaves];
alignas(Settings) static TEAM_VARIABLE char regionSettingsBytes[sizeof(Settings)];
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

INLINED Settings &regionSettings() { return *(Settings *)regionSettingsBytes; }
INLINED Settings inheritedSettings() {
  return __offlink_may_keep_tasks && isInRegion() ? regionSettings() : Settings();
}

using DeviceTask = __attribute__((address_space(1))) Task;

/// Another lane may have made them, in a branch that this one did not take.
INLINED Task *waveTasks() {
  return __offlink_may_keep_tasks
             ? (Task *)(DeviceTask *)gpu::load<gpu::inTeam>(&tasksOfWave[gpu::wave()])
             : nullptr;
}

INLINED void setWaveTasks(Task *tasks) {
  if (__offlink_may_keep_tasks)
    gpu::store<gpu::inTeam>(&tasksOfWave[gpu::wave()], reinterpret_cast<uintptr_t>(tasks));
}

[[gnu::noinline]] static void makeWaveTasks() {
  uint64_t lanes = __kmpc_warp_active_thread_mask();
  uint32_t rank = __builtin_popcountl(lanes & ((1UL << gpu::lane()) - 1));
  if (rank == 0)
    setWaveTasks(static_cast<Task *>(allocateOrStop(gpu::waveSize() * sizeof(Task))));
  gpu::syncWave();
  Task *tasks = waveTasks();
  for (uint32_t lane = rank; lane < gpu::waveSize(); lane += __builtin_popcountl(lanes))
    tasks[lane] = {inheritedSettings()};
  gpu::syncWave();
}

/// For a change.
INLINED Task &ownTask() {
  if (!waveTasks())
    makeWaveTasks();
  return waveTasks()[gpu::lane()];
}

INLINED Task currentTask() {
  const Task *tasks = waveTasks();
  return tasks ? tasks[gpu::lane()] : Task{inheritedSettings()};
}

/// All lanes of the wave that have run the region, or the sequential part, call this together.
INLINED void dropWaveTasks() {
  if (!__offlink_may_keep_tasks)
    return;
  gpu::syncWave();
  if (Task *tasks = waveTasks(); tasks && gpu::lane() == 0)
    free(tasks);
  gpu::syncWave();
  setWaveTasks(nullptr);
}

INLINED uint32_t nesting() { return __offlink_may_nest ? currentTask().nesting : 0; }
INLINED uint32_t level() { return isInRegion() ? 1 + nesting() : 0; }
INLINED uint32_t teamSize() { return level() == 1 ? outerTeamSize() : 1; }
INLINED uint32_t threadNumber() { return level() == 1 ? outerThreadNumber() : 0; }
