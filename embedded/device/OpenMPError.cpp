// OpenMP's `error` directive, when it acts at execution.
#include "embedded/device/Support.h"
#include "embedded/openmp/Release.h"

extern "C" int omp_get_level();

SUPPLIED void __kmpc_error(Location *, int32_t severity, const char *message) {
  constexpr int32_t warning = 1;
  // All threads run the sequential part of an SPMD kernel, and have no effect without the first.
  if (__kmpc_is_spmd_exec_mode() && omp_get_level() == 0 && gpu::thread() != 0)
    return;
  report("OpenMP %s: %s\n", severity == warning ? "warning" : "error",
         message ? message : "an error directive was reached");
  if (severity != warning)
    __offlink_stop();
}
