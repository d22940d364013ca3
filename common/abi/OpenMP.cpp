#include "common/abi/OpenMP.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace offlink::openmp {
namespace {

using enum EntryPoint::Property;

struct Row {
  StringLiteral prefix, names;
  EntryPoint entryPoint;
  /// Each name comes in a form for every type of loop counter.
  bool perCounterType = false;
};

constexpr Row rows[] = {
    {entryPointPrefix, "parallel_51 parallel_60", {TakesLocation | KeepsThreadState | Forks, 5, 2}},
    {entryPointPrefix, "nvptx_parallel_reduce_nowait_v2", {TakesLocation | KeepsThreadState, 3, 2}},
    {entryPointPrefix, "nvptx_teams_reduce_nowait_v2", {TakesLocation | KeepsThreadState, 5, 6}},
    {entryPointPrefix, "omp_task_alloc", {TakesLocation, 5, 1}},
    {entryPointPrefix, "taskloop", {TakesLocation | RunsTask, 10, 1}},
    {entryPointPrefix,
     "omp_task omp_task_with_deps omp_task_complete_if0",
     {TakesLocation | RunsTask}},
    {entryPointPrefix,
     "for_static_init_ distribute_static_init_",
     {TakesLocation | KeepsThreadState | StartsStaticLoop},
     true},
    {entryPointPrefix,
     "for_static_loop_ distribute_static_loop_",
     {TakesLocation | KeepsThreadState, 1, 1},
     true},
    {entryPointPrefix, "distribute_for_static_loop_", {TakesLocation, 1, 1}, true},
    {entryPointPrefix,
     "dispatch_init_ dispatch_next_ dispatch_fini_",
     {TakesLocation | SchedulesDynamically},
     true},
    {entryPointPrefix, "dispatch_deinit", {TakesLocation | SchedulesDynamically}},
    {entryPointPrefix, "barrier", {TakesLocation | KeepsThreadState | WaitsForTeam}},
    {entryPointPrefix, "cancel_barrier", {TakesLocation | WaitsForTeam}},
    {entryPointPrefix,
     "global_thread_num parallel_level for_static_fini distribute_static_fini "
     "barrier_simple_spmd barrier_simple_generic",
     {TakesLocation | KeepsThreadState}},
    {entryPointPrefix,
     "cancel cancellationpoint push_num_teams push_proc_bind ordered end_ordered flush master "
     "end_master masked end_masked single end_single critical end_critical omp_task_begin_if0 "
     "omp_wait_deps taskgroup end_taskgroup omp_taskyield omp_taskwait",
     {TakesLocation}},
    {entryPointPrefix,
     "target_init target_deinit reduction_get_fixed_buffer shuffle_int32 shuffle_int64 "
     "alloc_shared free_shared get_hardware_thread_id_in_block get_hardware_num_threads_in_block "
     "get_warp_size get_dynamic_shared get_shared_variables",
     {KeepsThreadState}},
    {entryPointPrefix,
     "is_spmd_exec_mode kernel_parallel kernel_end_parallel begin_sharing_variables "
     "end_sharing_variables warp_active_thread_mask syncwarp",
     {0}},
    {"omp_get_",
     "wtick wtime dynamic max_threads level active_level schedule ancestor_thread_num thread_num "
     "team_size num_threads thread_limit num_procs nested max_active_levels proc_bind num_places "
     "place_num_procs place_proc_ids place_num partition_num_places partition_place_nums "
     "cancellation default_device num_devices device_num num_teams team_num initial_device "
     "max_task_priority",
     {KeepsThreadState}},
};

/// The runtime exports this for its own use. A call from elsewhere is an unknown one.
constexpr StringLiteral internalFork = "__kmpc_parallel_spmd";

StringMap<const EntryPoint *> indexRows() {
  StringMap<const EntryPoint *> byName;
  for (const Row &row : rows)
    for (StringRef name : split(row.names, ' '))
      for (StringRef counter : {"", "4", "4u", "8", "8u"})
        if (counter.empty() != row.perCounterType)
          byName[(row.prefix + name + counter).str()] = &row.entryPoint;
  return byName;
}

} // namespace

const EntryPoint *EntryPoint::find(StringRef name) {
  static const StringMap<const EntryPoint *> byName = indexRows();
  return byName.lookup(name);
}

bool isUnknownEntryPoint(StringRef name) {
  return name.starts_with(entryPointPrefix) && name != internalFork && !EntryPoint::find(name);
}

bool isKnownRuntimeProducer(StringRef producer) {
  return producer.contains("clang version 19.1.") || producer.contains("clang version 21.1.");
}

} // namespace offlink::openmp
