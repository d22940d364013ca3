// Globalized variables: local ones that other threads of the team may reach. The leader has a small
// stack for them in the team's memory. What does not fit, and the other threads', go on the heap.
#include "embedded/openmp/Kernel.h"

namespace {

constexpr size_t teamStackBytes = 512, variableAlignment = 16;

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): compilers pass no context.
alignas(variableAlignment) TEAM_VARIABLE char teamStack[teamStackBytes];

} // namespace

ENTRY [[gnu::noinline]] void *__kmpc_alloc_shared(size_t bytes) {
  bytes = __builtin_align_up(bytes, variableAlignment);
  if (!isLeader() || bytes > teamStackBytes - teamStackUsed)
    return allocateOrStop(bytes);
  char *variable = (char *)teamStack + teamStackUsed;
  teamStackUsed += bytes;
  return variable;
}

ENTRY [[gnu::noinline]] void __kmpc_free_shared(void *variable, size_t bytes) {
  if (gpu::isInTeamMemory(variable))
    teamStackUsed -= __builtin_align_up(bytes, variableAlignment);
  else
    free(variable);
}

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): the launch gives its size.
alignas(variableAlignment) extern __attribute__((address_space(3))) char __offlink_launch_memory[];

ENTRY void *__kmpc_get_dynamic_shared() { return (char *)__offlink_launch_memory; }
ROUTINE void *llvm_omp_target_dynamic_shared_alloc() { return __kmpc_get_dynamic_shared(); }
ROUTINE void *llvm_omp_get_dynamic_shared() { return __kmpc_get_dynamic_shared(); }
