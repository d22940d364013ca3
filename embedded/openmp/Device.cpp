// What libomptarget tells an image about its device.
#include "embedded/openmp/Release.h"

extern "C" {
// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): the host fills it in.
[[gnu::weak, gnu::used,
  gnu::visibility("protected")]] DeviceEnvironment __omp_rtl_device_environment;
}

INLINED const DeviceEnvironment &device() { return __omp_rtl_device_environment; }

ROUTINE int omp_is_initial_device() { return 0; }
ROUTINE int omp_get_num_devices() { return device().deviceCount; }
ROUTINE int omp_get_initial_device() { return device().deviceCount; }
ROUTINE int omp_get_device_num() { return device().deviceNumber; }
ROUTINE int omp_get_default_device() { return device().deviceNumber; }
ROUTINE void omp_set_default_device(int) {}
ROUTINE int omp_get_num_procs() { return device().hardwareParallelism; }

ROUTINE double omp_get_wtick() { return 1.0 / device().ticksPerSecond; }
ROUTINE double omp_get_wtime() { return 1.0 * gpu::ticks() / device().ticksPerSecond; }

/// For `declare target indirect`. An address that is not the host's is the device's already.
ENTRY void *__llvm_omp_indirect_call_lookup(void *function) {
  const DeviceEnvironment::IndirectFunction *table = device().indirectFunctions;
  for (uint64_t low = 0, high = device().indirectFunctionCount; low < high;) {
    uint64_t middle = (low + high) / 2;
    if (table[middle].onHost == function)
      return table[middle].onDevice;
    if (table[middle].onHost < function)
      low = middle + 1;
    else
      high = middle;
  }
  return function;
}
