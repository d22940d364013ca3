// Barriers, and the constructs that one thread runs at a time, or alone.
#include "embedded/openmp/Barrier.h"

ENTRY void __kmpc_barrier(Location *, int32_t) { waitForTeam(); }

ENTRY int32_t __kmpc_cancel_barrier(Location *, int32_t) {
  waitForTeam();
  return 0;
}

ENTRY void __kmpc_barrier_simple_spmd(Location *, int32_t) { __offlink_aligned_barrier(); }
ENTRY void __kmpc_barrier_simple_generic(Location *, int32_t) { gpu::syncWorkGroup(); }
ENTRY void __kmpc_flush(Location *) { gpu::flush(); }

ENTRY [[gnu::noinline]] uint64_t __kmpc_warp_active_thread_mask() { return gpu::activeLanes(); }
ENTRY void __kmpc_syncwarp(uint64_t) { gpu::syncWave(); }

ENTRY int32_t __kmpc_master(Location *, int32_t) { return threadNumber() == 0; }
ENTRY int32_t __kmpc_single(Location *, int32_t) { return threadNumber() == 0; }
ENTRY int32_t __kmpc_masked(Location *, int32_t, uint32_t chosen) {
  return threadNumber() == chosen;
}
ENTRY void __kmpc_end_master(Location *, int32_t) {}
ENTRY void __kmpc_end_single(Location *, int32_t) {}
ENTRY void __kmpc_end_masked(Location *, int32_t) {}

/// The caller lets one lane of a wave in at a time. The standard asks for exclusion within a team,
/// but programs count on it across the device.
ENTRY void __kmpc_critical(Location *, int32_t, uint32_t *isTaken) {
  for (uint32_t seen = 0; !gpu::replace<gpu::onDevice>(isTaken, seen, 1U); seen = 0)
    gpu::pause();
  gpu::acquireFromDevice();
}

ENTRY void __kmpc_critical_with_hint(Location *location, int32_t thread, uint32_t *isTaken,
                                     uint32_t) {
  __kmpc_critical(location, thread, isTaken);
}

ENTRY void __kmpc_end_critical(Location *, int32_t, uint32_t *isTaken) {
  gpu::releaseToDevice();
  gpu::store<gpu::onDevice>(isTaken, 0U);
}

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): compilers pass no context.
static TEAM_VARIABLE Address broadcastVariables;

/// `variables` lists their addresses. The link has moved them off the stack, which no other thread
/// can read, unless they belong to a caller of the function with the construct.
ENTRY void __kmpc_copyprivate(Location *, int32_t, size_t listBytes, void **variables,
                              void (*assign)(void *to, void *from), int32_t isSource) {
  if (teamSize() == 1)
    return;
  if (isSource) {
    auto *list = static_cast<void **>(allocateOrStop(listBytes));
    for (size_t i = 0; i < listBytes / sizeof(void *); ++i) {
      if (gpu::isOnStack(variables[i]))
        __builtin_trap();
      list[i] = variables[i];
    }
    broadcastVariables = static_cast<void *>(list);
  }
  waitForTeam();
  void *list = broadcastVariables;
  if (!isSource)
    assign(static_cast<void *>(variables), list);
  waitForTeam();
  if (isSource)
    free(list);
}
