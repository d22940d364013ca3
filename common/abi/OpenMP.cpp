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

constexpr unsigned Stateless = KeepsThreadState | IgnoresLevel;

constexpr Row rows[] = {
    {entryPointPrefix, "parallel_51 parallel_60", {TakesLocation | Stateless | Forks, 5, 2}},
    {entryPointPrefix, "nvptx_parallel_reduce_nowait_v2", {TakesLocation | KeepsThreadState, 3, 2}},
    {entryPointPrefix,
     "nvptx_teams_reduce_nowait_v2",
     {TakesLocation | Stateless | ReducesOverTeams, 5, 6}},
    {entryPointPrefix,
     "gpu_xteam_reduce_nowait",
     {TakesLocation | Stateless | ReducesOverTeams, 2, 5}},
    {entryPointPrefix, "copyprivate", {TakesLocation | KeepsThreadState, 4, 1}},
    {entryPointPrefix, "omp_task_alloc", {TakesLocation | MakesTask, 5, 1}},
    {entryPointPrefix, "taskloop", {TakesLocation, 10, 1}},
    {entryPointPrefix, "taskloop_5", {TakesLocation, 11, 1}},
    {entryPointPrefix,
     "for_static_init_",
     {TakesLocation | KeepsThreadState | StartsStaticLoop},
     true},
    {entryPointPrefix,
     "distribute_static_init_",
     {TakesLocation | Stateless | StartsStaticLoop},
     true},
    {entryPointPrefix,
     "for_static_loop_ distribute_for_static_loop_",
     {TakesLocation | KeepsThreadState, 1, 1},
     true},
    {entryPointPrefix, "distribute_static_loop_", {TakesLocation | Stateless, 1, 1}, true},
    {entryPointPrefix,
     "dispatch_init_ dispatch_next_ dispatch_fini_",
     {TakesLocation | KeepsThreadState},
     true},
    {entryPointPrefix, "barrier cancel_barrier", {TakesLocation | KeepsThreadState | WaitsForTeam}},
    {entryPointPrefix, "parallel_level master masked single", {TakesLocation | KeepsThreadState}},
    {entryPointPrefix,
     "global_thread_num for_static_fini distribute_static_fini barrier_simple_spmd "
     "barrier_simple_generic cancel cancellationpoint push_num_teams push_num_teams_51 "
     "push_proc_bind ordered end_ordered flush end_master end_masked end_single critical "
     "critical_with_hint end_critical taskgroup end_taskgroup omp_taskyield omp_taskwait "
     "omp_wait_deps omp_taskwait_deps_51 dispatch_deinit",
     {TakesLocation | Stateless}},
    {entryPointPrefix,
     "doacross_init doacross_wait doacross_post doacross_fini omp_task "
     "omp_task_with_deps omp_task_begin_if0 omp_task_complete_if0 omp_reg_task_with_affinity "
     "task_allow_completion_event taskred_modifier_init task_reduction_modifier_fini",
     {TakesLocation}},
    {entryPointPrefix,
     "target_init target_deinit reduction_get_fixed_buffer shuffle_int32 shuffle_int64 "
     "alloc_shared free_shared get_hardware_thread_id_in_block get_hardware_num_threads_in_block "
     "get_hardware_num_blocks get_warp_size get_dynamic_shared get_shared_variables "
     "is_spmd_exec_mode kernel_parallel kernel_end_parallel warp_active_thread_mask syncwarp",
     {Stateless}},
    {entryPointPrefix, "begin_sharing_variables end_sharing_variables", {0}},
    {"omp_",
     "get_level get_active_level in_parallel get_ancestor_thread_num get_thread_num get_team_size "
     "get_num_threads",
     {KeepsThreadState}},
    {"omp_get_",
     "wtick wtime dynamic max_threads schedule thread_limit num_procs nested max_active_levels "
     "proc_bind num_places place_num_procs place_proc_ids place_num partition_num_places "
     "partition_place_nums cancellation default_device num_devices device_num num_teams team_num "
     "initial_device max_task_priority default_allocator",
     {Stateless}},
    {"omp_", "is_initial_device in_final", {Stateless}},
    {"llvm_omp_", "target_dynamic_shared_alloc get_dynamic_shared", {Stateless}},
};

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

} // namespace offlink::openmp
