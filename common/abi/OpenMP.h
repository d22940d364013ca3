// The names by which clang, OpenMPOpt and the OpenMP runtimes know each other's symbols.
#pragma once

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringRef.h"

namespace offlink::openmp {

/// A target region's kernel is named "__omp_offloading_DEVICE_INODE_FUNCTION_lLINE[_REPEAT]".
constexpr llvm::StringLiteral regionPrefix = "__omp_offloading_";

/// A kernel's environments have the kernel's name, followed by these.
constexpr llvm::StringLiteral kernelEnvironmentSuffix = "_kernel_environment",
                              dynamicEnvironmentSuffix = "_dynamic_environment";

/// A kernel environment begins with one byte for each of these, at this offset.
enum class KernelSetting : unsigned { UsesGenericStateMachine = 0, ExecutionMode = 2 };

/// The module flags of code that was compiled with OpenMP, and for a device.
constexpr llvm::StringLiteral moduleFlag = "openmp", deviceModuleFlag = "openmp-device";

/// The functions that clang calls in the device runtime begin with this.
constexpr llvm::StringLiteral entryPointPrefix = "__kmpc_";
/// Every kernel calls this first, with its kernel environment.
constexpr llvm::StringLiteral initializeKernel = "__kmpc_target_init";

/// The functions that start a parallel region, and the positions of their parameters.
constexpr llvm::StringLiteral forkFunctions[] = {"__kmpc_parallel_51", "__kmpc_parallel_60"};
constexpr unsigned forkIfClause = 2, forkRegion = 5, forkCapturedCount = 8;
inline bool isFork(llvm::StringRef function) { return llvm::is_contained(forkFunctions, function); }

/// The functions that start a loop with a static schedule, and where they take that schedule.
inline bool startsStaticLoop(llvm::StringRef function) {
  return function.starts_with("__kmpc_for_static_init_") ||
         function.starts_with("__kmpc_distribute_static_init_");
}
constexpr unsigned loopSchedule = 2;

/// What SPMDization, custom state machines and call folding make OpenMPOpt refer to.
constexpr llvm::StringLiteral calledByOpenMPOpt[] = {"__kmpc_barrier_simple_generic",
                                                     "__kmpc_barrier_simple_spmd",
                                                     "__kmpc_get_hardware_num_threads_in_block",
                                                     "__kmpc_get_hardware_thread_id_in_block",
                                                     "__kmpc_get_warp_size",
                                                     "__kmpc_global_thread_num",
                                                     "__kmpc_kernel_end_parallel",
                                                     "__kmpc_kernel_parallel"};

/// Whether the entry point gives no thread a state of its own, provided that each parallel region
/// is a kernel's outermost and has no `if` clause.
inline bool leavesThreadStateAlone(llvm::StringRef function) {
  constexpr llvm::StringLiteral starts[] = {"__kmpc_target_",
                                            "__kmpc_parallel_",
                                            "__kmpc_global_thread_num",
                                            "__kmpc_for_static_",
                                            "__kmpc_distribute_static_",
                                            "__kmpc_nvptx_",
                                            "__kmpc_reduction_",
                                            "__kmpc_shuffle_",
                                            "__kmpc_barrier",
                                            "__kmpc_get_",
                                            "__kmpc_alloc_shared",
                                            "__kmpc_free_shared",
                                            "omp_get_"};
  return llvm::any_of(starts, [&](llvm::StringRef start) { return function.starts_with(start); });
}

/// Constants by which a user promises the device runtime that it may skip work.
constexpr llvm::StringLiteral noNestedParallelism = "__omp_rtl_assume_no_nested_parallelism",
                              noThreadState = "__omp_rtl_assume_no_thread_state";

/// The constant by which -fopenmp-target-debug makes the device runtime print.
constexpr llvm::StringLiteral debugKind = "__omp_rtl_debug_kind";
/// What printf and assert call on the device, and what a device runtime that relies on a GPU C
/// library calls in turn.
constexpr llvm::StringLiteral printFunction = "__llvm_omp_vprintf",
                              assertFunction = "__assert_fail", libcPrintFunction = "rpc_fprintf";

/// The host runtime's functions that take a program's images, and that launch a kernel.
constexpr llvm::StringLiteral registerImages = "__tgt_register_lib",
                              launchKernel = "__tgt_target_kernel";

} // namespace offlink::openmp
