// What the compilers and libomptarget of LLVM 19 and later pass to the runtime.
#pragma once

#include "embedded/openmp/Processor.h"

/// A function that compilers call.
#define ENTRY extern "C"
/// A routine of the standard. A program's own definition wins.
#define ROUTINE extern "C" [[gnu::weak]]

#if __clang_major__ >= 22
#define FORK __kmpc_parallel_60
#define FORK_OPTIONS , int32_t /*isStrict*/
#define LOOP_OPTIONS , uint8_t /*hasOneIterationEach*/
#else
#define FORK __kmpc_parallel_51
#define FORK_OPTIONS
#define LOOP_OPTIONS
#endif

struct Location;

struct KernelEnvironment {
  uint8_t usesGenericStateMachine, mayNestRegions, mode;
};
constexpr uint8_t spmdModeBit = 2;

#define REDUCTION_HAS_SLOT_FOR_EACH_TEAM (__clang_major__ >= 23)

/// The host makes one for each launch of a kernel that has a reduction over teams, and clears its
/// counter.
struct LaunchEnvironment {
#if __clang_major__ >= 23
  void *reductionBuffer, *unused;
  uint32_t finishedTeams;
#else
  uint32_t unused, finishedTeams;
  void *reductionBuffer;
#endif
};

struct DeviceEnvironment {
  uint32_t debugKind, deviceCount, deviceNumber, dynamicTeamMemoryBytes;
  uint64_t ticksPerSecond;
  /// Sorted by the host's address.
  struct IndirectFunction {
    void *onHost, *onDevice;
  } *indirectFunctions;
  uint64_t indirectFunctionCount, hardwareParallelism;
};

/// The number by which a compiler names a loop's schedule.
struct Schedule {
  enum Kind : uint8_t {
    staticChunks = 33,
    staticBlocks = 34,
    atRunTime = 37,
    simdAtRunTime = 47,
    teamChunks = 91,
    teamBlocks = 92,
    /// One iteration for each thread of all teams in turn.
    allThreadsInTurn = 93,
  };

  /// The highest bits say whether it is monotonic, which all are here.
  explicit Schedule(int32_t number)
      : isOrdered((number & UINT8_MAX) >= 65 && (number & UINT8_MAX) <= 72),
        kind(number - (isOrdered ? 32 : 0)) {}
  bool mayBeStatic() const {
    return kind == staticChunks || kind == staticBlocks || kind == atRunTime;
  }

  bool isOrdered;
  uint8_t kind;
};

/// The start of an explicit task, as the compiler lays it out. Its private variables follow.
struct TaskRecord {
  using Routine = int32_t (*)(int32_t thread, TaskRecord *);
  enum Flags : uint8_t { isFinal = 2, hasDestructors = 8 };

  void *sharedVariables;
  Routine run;
  int32_t part;
  Routine destroy;
};

extern "C" {
void *malloc(size_t bytes);
void free(void *bytes);
// OpenMPOpt knows these by name. It folds the first where it knows a kernel's mode, and leaves a
// kernel generic if its sequential part calls one of the others.
int8_t __kmpc_is_spmd_exec_mode();
uint64_t __kmpc_warp_active_thread_mask();
void __kmpc_syncwarp(uint64_t lanes);
}
