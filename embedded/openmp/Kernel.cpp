// The start and end of a kernel, and the workers of a generic one.
#include "embedded/openmp/Kernel.h"

ENTRY [[gnu::noinline]] int8_t __kmpc_is_spmd_exec_mode() { return kernelIsSpmd; }

ENTRY [[gnu::noinline]] int32_t __kmpc_get_hardware_thread_id_in_block() { return gpu::thread(); }
ENTRY int32_t __kmpc_get_hardware_num_threads_in_block() { return workGroupSize(); }
ENTRY int32_t __kmpc_get_hardware_num_blocks() { return teamCount(); }
ENTRY int32_t __kmpc_get_warp_size() { return gpu::waveSize(); }
/// Compilers only pass it back, to parameters that this runtime ignores.
ENTRY int32_t __kmpc_global_thread_num(Location *) { return gpu::thread(); }

/// Returns whether this worker is in the team. No work means that the kernel has ended.
ENTRY [[gnu::noinline]] bool __kmpc_kernel_parallel(void **work) {
  *work = handedWork;
  return *work && gpu::thread() < regionThreads;
}

ENTRY [[gnu::noinline]] void __kmpc_kernel_end_parallel() { dropWaveTasks(); }

/// OpenMPOpt writes a loop like this into the kernel, with direct calls, where it can.
INLINED void serveMainThread() {
  for (;;) {
    gpu::syncWorkGroup();
    void *work = nullptr;
    bool isInTeam = __kmpc_kernel_parallel(&work);
    if (!work)
      return;
    if (isInTeam) {
      reinterpret_cast<void (*)(uint16_t, uint32_t)>(work)(0, gpu::thread());
      __kmpc_kernel_end_parallel();
    }
    gpu::syncWorkGroup();
  }
}

/// Returns -1 to the threads that run the sequential part. No barrier is needed here: a thread
/// reads only what its own wave has written, until a region starts.
ENTRY int32_t __kmpc_target_init(const KernelEnvironment *kernel, LaunchEnvironment *launch) {
  bool spmd = kernel->mode & spmdModeBit;
  kernelIsSpmd = spmd;
  uint32_t leader = spmd ? 0 : mainThread();
  setInRegion(!spmd && gpu::thread() < leader);
  setWaveTasks(nullptr);
  if (gpu::thread() == leader) {
    launchAddress = reinterpret_cast<uintptr_t>(launch);
    teamStackUsed = 0;
  }
  if (spmd || gpu::thread() == leader)
    return -1;
  if (kernel->usesGenericStateMachine && gpu::thread() < workerCount())
    serveMainThread();
  return gpu::thread();
}

ENTRY void __kmpc_target_deinit() {
  dropWaveTasks();
  if (isSpmd())
    return;
  handOver(handedWork, nullptr);
  gpu::syncWorkGroup();
}
