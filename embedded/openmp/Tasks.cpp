// Explicit tasks. The thread that creates one runs it at once, which meets every dependence, and
// leaves nothing to wait for.
#include "embedded/openmp/Task.h"

namespace {

/// It precedes the compiler's record. The addresses of the shared variables follow that.
struct alignas(16) Header {
  /// The state of the task that this one has interrupted.
  Task interrupted;
  void *block;
  size_t recordBytes;
  uint32_t flags;
  bool isRunning;
  /// An untied task submits itself again for each of its parts.
  bool hasNextPart;
  /// It has a `detach` clause, whose event is the address of this.
  bool awaitsEvent;
};

/// The record's type does not reach the runtime, and its private variables may be vectors.
constexpr size_t recordAlignment = 128;

INLINED Header &headerOf(TaskRecord *record) { return reinterpret_cast<Header *>(record)[-1]; }

INLINED TaskRecord *allocateRecord(uint32_t flags, size_t recordBytes, size_t moreBytes) {
  auto *block = static_cast<char *>(
      allocateOrStop(sizeof(Header) + recordAlignment + recordBytes + moreBytes));
  auto *record =
      reinterpret_cast<TaskRecord *>(__builtin_align_up(block + sizeof(Header), recordAlignment));
  Header &header = headerOf(record);
  header.block = block;
  header.recordBytes = recordBytes;
  header.flags = flags;
  header.isRunning = false;
  header.hasNextPart = false;
  header.awaitsEvent = false;
  return record;
}

INLINED void begin(TaskRecord *record) {
  Header &header = headerOf(record);
  Task &task = ownTask();
  header.interrupted = task;
  header.isRunning = true;
  task.isExplicit = true;
  task.isFinal |= (header.flags & TaskRecord::isFinal) != 0;
}

INLINED void destroy(TaskRecord *record) {
  if (headerOf(record).flags & TaskRecord::hasDestructors)
    record->destroy(0, record);
  free(headerOf(record).block);
}

INLINED void finish(TaskRecord *record) {
  Header &header = headerOf(record);
  while (header.hasNextPart) {
    header.hasNextPart = false;
    record->run(0, record);
  }
  // Nothing here could hold back the tasks that depend on it.
  if (header.awaitsEvent)
    __builtin_trap();
  ownTask() = header.interrupted;
  destroy(record);
}

INLINED void run(TaskRecord *record) {
  begin(record);
  headerOf(record).hasNextPart = true;
  finish(record);
}

enum class Division : int32_t { None, ByGrainSize, ByTaskCount };
using Duplicate = void (*)(TaskRecord *copy, TaskRecord *pattern, int32_t isLast);

/// The bounds lie in the pattern, and so at the same place in each copy.
INLINED void runLoop(TaskRecord *pattern, uint64_t *lower, uint64_t *upper, Division division,
                     uint64_t amount, bool isStrict, Duplicate duplicate) {
  uint64_t trips = __builtin_elementwise_max(static_cast<int64_t>(*upper - *lower + 1), int64_t(0));
  amount = __builtin_elementwise_max(amount, uint64_t(1));
  bool hasExactSize = isStrict && division == Division::ByGrainSize;
  uint64_t tasks = division == Division::None          ? 1
                   : division == Division::ByTaskCount ? amount
                   : hasExactSize                      ? (trips + amount - 1) / amount
                                                       : trips / amount;
  tasks = __builtin_elementwise_min(__builtin_elementwise_max(tasks, uint64_t(1)), trips);
  const Header &header = headerOf(pattern);
  for (uint64_t first = *lower; tasks > 0; --tasks) {
    uint64_t size =
        hasExactSize ? __builtin_elementwise_min(amount, trips) : (trips + tasks - 1) / tasks;
    TaskRecord *copy = allocateRecord(header.flags, header.recordBytes, 0);
    __builtin_memcpy(copy, pattern, header.recordBytes);
    auto *words = reinterpret_cast<uint64_t *>(copy);
    words[lower - reinterpret_cast<uint64_t *>(pattern)] = first;
    words[upper - reinterpret_cast<uint64_t *>(pattern)] = first + size - 1;
    if (duplicate)
      duplicate(copy, pattern, tasks == 1);
    run(copy);
    first += size;
    trips -= size;
  }
  destroy(pattern);
}

} // namespace

ENTRY TaskRecord *__kmpc_omp_task_alloc(Location *, int32_t, uint32_t flags, size_t recordBytes,
                                        size_t sharedBytes, TaskRecord::Routine routine) {
  recordBytes = __builtin_align_up(recordBytes, sizeof(void *));
  TaskRecord *record = allocateRecord(flags, recordBytes, sharedBytes);
  record->sharedVariables = reinterpret_cast<char *>(record) + recordBytes;
  record->run = routine;
  record->part = 0;
  return record;
}

ENTRY int32_t __kmpc_omp_task(Location *, int32_t, TaskRecord *record) {
  if (headerOf(record).isRunning)
    headerOf(record).hasNextPart = true;
  else
    run(record);
  return 0;
}

ENTRY int32_t __kmpc_omp_task_with_deps(Location *location, int32_t thread, TaskRecord *record,
                                        int32_t, void *, int32_t, void *) {
  return __kmpc_omp_task(location, thread, record);
}

// With a false `if` clause, the compiler calls the task between these.
ENTRY void __kmpc_omp_task_begin_if0(Location *, int32_t, TaskRecord *record) { begin(record); }
ENTRY void __kmpc_omp_task_complete_if0(Location *, int32_t, TaskRecord *record) { finish(record); }

ENTRY void __kmpc_taskloop(Location *, int32_t, TaskRecord *pattern, int32_t, uint64_t *lower,
                           uint64_t *upper, int64_t, int32_t, Division division, uint64_t amount,
                           Duplicate duplicate) {
  runLoop(pattern, lower, upper, division, amount, /*isStrict=*/false, duplicate);
}

ENTRY void __kmpc_taskloop_5(Location *, int32_t, TaskRecord *pattern, int32_t, uint64_t *lower,
                             uint64_t *upper, int64_t, int32_t, Division division, uint64_t amount,
                             int32_t isStrict, Duplicate duplicate) {
  runLoop(pattern, lower, upper, division, amount, isStrict, duplicate);
}

ENTRY int32_t __kmpc_omp_taskwait(Location *, int32_t) { return 0; }
ENTRY int32_t __kmpc_omp_taskyield(Location *, int32_t, int32_t) { return 0; }
ENTRY void __kmpc_omp_wait_deps(Location *, int32_t, int32_t, void *, int32_t, void *) {}
ENTRY void __kmpc_omp_taskwait_deps_51(Location *, int32_t, int32_t, void *, int32_t, void *,
                                       int32_t) {}
ENTRY void __kmpc_taskgroup(Location *, int32_t) {}
ENTRY void __kmpc_end_taskgroup(Location *, int32_t) {}
ENTRY int32_t __kmpc_omp_reg_task_with_affinity(Location *, int32_t, void *, int32_t, void *) {
  return 0;
}

// One thread runs all the tasks of a reduction, one after another, so they can work on its
// variable.
ENTRY void *__kmpc_taskred_init(int32_t, int32_t, void *) { return nullptr; }
ENTRY void *__kmpc_taskred_modifier_init(Location *, int32_t, int32_t, int32_t, void *) {
  return nullptr;
}
ENTRY void __kmpc_task_reduction_modifier_fini(Location *, int32_t, int32_t) {}
ENTRY void *__kmpc_task_reduction_get_th_data(int32_t, void *, void *variable) { return variable; }

ROUTINE int omp_in_final() { return currentTask().isFinal; }
ROUTINE int omp_in_explicit_task() { return currentTask().isExplicit; }
ROUTINE int omp_get_max_task_priority() { return 0; }

ENTRY bool *__kmpc_task_allow_completion_event(Location *, int32_t, TaskRecord *record) {
  headerOf(record).awaitsEvent = true;
  return &headerOf(record).awaitsEvent;
}

ROUTINE void omp_fulfill_event(uintptr_t event) { *reinterpret_cast<bool *>(event) = false; }
