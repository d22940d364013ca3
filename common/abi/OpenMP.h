// The names by which clang, OpenMPOpt and the OpenMP runtimes know each other's symbols.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace offlink::openmp {

/// A target region's kernel is named "__omp_offloading_DEVICE_INODE_FUNCTION_lLINE[_REPEAT]".
constexpr llvm::StringLiteral regionPrefix = "__omp_offloading_";

/// With -g, the body of a kernel or region is a function that has this in its name.
constexpr llvm::StringLiteral debugBodyMark = "_debug__";

/// A kernel's environments have the kernel's name, followed by these.
constexpr llvm::StringLiteral kernelEnvironmentSuffix = "_kernel_environment",
                              dynamicEnvironmentSuffix = "_dynamic_environment";
/// AMD's compilers, and LLVM's for a kernel without those, state its mode in a variable of its own.
constexpr llvm::StringLiteral executionModeSuffix = "_exec_mode";
/// All the variables by which the host launches a kernel. OpenMPOpt finds them by name too, and
/// rewrites them together with the kernel.
constexpr llvm::StringLiteral launchVariableSuffixes[] = {kernelEnvironmentSuffix,
                                                          dynamicEnvironmentSuffix,
                                                          executionModeSuffix,
                                                          "_wg_size",
                                                          "_kern_desc",
                                                          "_nested_parallelism"};

/// A kernel environment begins with one byte for each of these, at this offset.
enum class KernelSetting : unsigned { UsesGenericStateMachine, MayNestRegions, ExecutionMode };
constexpr unsigned kernelEnvironmentBytes = 48;

/// Among those settings, the number of the one that limits the threads of a launch.
constexpr unsigned maxThreadsField = 4;

/// The module flags of code that was compiled with OpenMP, and for a device.
constexpr llvm::StringLiteral moduleFlag = "openmp", deviceModuleFlag = "openmp-device";

/// The attribute that clang gives the kernel of a target region.
constexpr llvm::StringLiteral kernelAttribute = "kernel";
/// Its constant `thread_limit`, if it has one.
constexpr llvm::StringLiteral threadLimitAttribute = "omp_target_thread_limit";

/// The functions that clang calls in the device runtime begin with this. Only hints and caution may
/// rest on it.
constexpr llvm::StringLiteral entryPointPrefix = "__kmpc_";
/// So do all that a device runtime may define, with one of these.
constexpr llvm::StringLiteral runtimePrefixes[] = {
    entryPointPrefix, "omp_", "ompx_", "llvm_omp_", "__llvm_omp_", "__ompx_", "_ZN4ompx"};
/// Every kernel calls this first, with its kernel environment.
constexpr llvm::StringLiteral initializeKernel = "__kmpc_target_init";
/// Its main thread calls this last.
constexpr llvm::StringLiteral endKernel = "__kmpc_target_deinit";

/// What each guard of an SPMDized kernel calls, to let only thread 0 through.
constexpr llvm::StringLiteral threadIdInBlock = "__kmpc_get_hardware_thread_id_in_block";
constexpr llvm::StringLiteral threadsInBlock = "__kmpc_get_hardware_num_threads_in_block";
/// Allocate and release a globalized variable: a local one that other threads may reach.
constexpr llvm::StringLiteral allocateShared = "__kmpc_alloc_shared",
                              freeShared = "__kmpc_free_shared";
/// Where the first goes when its stack in LDS is full.
constexpr llvm::StringLiteral allocateOnHeap = "malloc";
/// The variable by which the host tells an image where its heap is.
constexpr llvm::StringLiteral memoryPool = "__omp_rtl_device_memory_pool";
constexpr uint64_t heapAlignment = 16;
/// The LDS that a kernel which calls them needs for the runtime's stack of such variables.
constexpr uint64_t heapLdsBytes = 1536;

/// The last two fields of a source location. Its text is ";FILE;FUNCTION;LINE;COLUMN;;".
constexpr unsigned locationTextSize = 3, locationText = 4;
/// The only entry point of offlink's that reads that text.
constexpr llvm::StringLiteral reportError = "__kmpc_error";

/// The positions of parameters of the entry points that start a parallel region or a loop.
constexpr unsigned forkIfClause = 2, forkThreadCount = 3, forkRegion = 5, forkWrapper = 6,
                   forkCaptures = 7, forkCapturedCount = 8, loopThread = 1, loopSchedule = 2;
/// Those of a loop with a static schedule. The first four are addresses.
constexpr unsigned loopIsLast = 3, loopLower = 4, loopUpper = 5, loopStride = 6, loopIncrement = 7,
                   loopChunk = 8;
/// The lowest byte of a schedule's number.
enum class Schedule : uint8_t { StaticChunks = 33, TeamChunks = 91, AllThreadsInTurn = 93 };
/// Compilers pass an increment of 1. This one tells offlink's runtime that the loop is fused.
constexpr unsigned fusedIncrement = 0;
constexpr llvm::StringLiteral startDoacross = "__kmpc_doacross_init";
/// The names of what a loop calls if its iterations have an order begin with these. The last is the
/// body of `ordered simd`.
constexpr llvm::StringLiteral orderedLoopPrefixes[] = {startDoacross, "__kmpc_dispatch_fini_",
                                                       "__captured_stmt"};
/// The names of the entry points that deal such a loop out to teams, and to threads, begin with
/// these.
constexpr llvm::StringLiteral distributeLoopPrefix = "__kmpc_distribute_static_init_",
                              staticLoopPrefix = "__kmpc_for_static_init_";
/// Those that start a loop with any other schedule, and that fetch its next chunk.
constexpr llvm::StringLiteral dispatchPrefixes[] = {"__kmpc_dispatch_init_",
                                                    "__kmpc_dispatch_next_"};
/// The function by which offlink's runtime calls a region. The link gives it its body.
constexpr llvm::StringLiteral callRegion = "__offlink_call_region";
/// A region takes two thread numbers, and then what it has captured.
constexpr unsigned firstCapturedParameter = 2;
/// The thread count of a region without `num_threads`.
constexpr int defaultThreadCount = -1;

/// A task's flags, among them the one that says that the runtime must call its destructors.
constexpr unsigned taskFlags = 2, taskHasDestructors = 8;
/// The names of the functions that clang makes for a task go on like this after a dot or
/// underscore.
constexpr llvm::StringLiteral taskFunctionMark = "omp_task_";
/// The function that tells a task where its copies of variables are has this in its name.
constexpr llvm::StringLiteral taskCopiesMark = "omp_task_privates_map";
/// Hands a list of variables, its fourth parameter, from one thread to its team.
constexpr llvm::StringLiteral copyPrivate = "__kmpc_copyprivate";
constexpr unsigned copyPrivateList = 3;

/// A reduction's helper that fetches another thread's variables, and what it calls for up to 32
/// bits.
constexpr llvm::StringLiteral shuffleHelperPrefix = "_omp_reduction_shuffle_and_reduce_func",
                              shuffleWord = "__kmpc_shuffle_int32";
/// A reduction's helper that has a barrier. offlink's runtime never calls it.
constexpr llvm::StringLiteral gatherHelperPrefix = "_omp_reduction_inter_warp_copy_func";
/// Waits for the whole work-group.
constexpr llvm::StringLiteral spmdBarrier = "__kmpc_barrier_simple_spmd";
/// Those of offlink's runtime. All threads reach the first by the same call.
constexpr llvm::StringLiteral alignedBarrier = "__offlink_aligned_barrier",
                              unalignedBarrier = "__offlink_barrier";
/// The lanes of a wave that run a call, and a point at which they meet again.
constexpr llvm::StringLiteral activeLanes = "__kmpc_warp_active_thread_mask",
                              syncLanes = "__kmpc_syncwarp", waveSize = "__kmpc_get_warp_size";

/// These take nothing, change nothing, and give an `int` that only a parallel region changes.
constexpr llvm::StringLiteral threadQueries[] = {"omp_get_thread_num", "omp_get_num_threads",
                                                 "omp_get_team_num", "omp_get_num_teams"};

/// The constants by which the link tells offlink's own runtime about a slice's kernels.
/// embedded/openmp/Facts.h gives their meanings.
namespace fact {
constexpr llvm::StringLiteral mayNest = "__offlink_may_nest",
                              mayShrinkTeams = "__offlink_may_shrink_teams",
                              mayKeepTasks = "__offlink_may_keep_tasks",
                              mayAskOutside = "__offlink_may_ask_outside",
                              hasHiddenSizes = "__offlink_has_hidden_sizes",
                              hasRowMoves = "__offlink_has_row_moves";
} // namespace fact

/// What offlink knows of a function of the device runtime. It calls no pointer but those that the
/// same kernel has passed as callbacks, and keeps neither them nor a source location any longer.
struct EntryPoint {
  enum Property : uint8_t {
    /// Its first parameter is a source location, of which it only prints the text.
    TakesLocation = 1,
    /// It gives no thread a state of its own, provided that no parallel region is nested.
    KeepsThreadState = 2,
    /// It runs its callbacks as a parallel region.
    Forks = 4,
    StartsStaticLoop = 8,
    WaitsForTeam = 16,
    /// It acts the same inside and outside a parallel region.
    IgnoresLevel = 32,
    MakesTask = 64,
    ReducesOverTeams = 128,
  };
  unsigned properties;
  /// The parameters from `firstCallback` on, `callbacks` in number, are functions that it may call.
  unsigned firstCallback = 0, callbacks = 0;

  /// Null for a name that offlink does not know. A user's function may have one of these names, so
  /// the answer holds only if the runtime defines it.
  static const EntryPoint *find(llvm::StringRef name);

  bool is(Property property) const { return properties & property; }
  bool takesCallback(unsigned parameter) const { return parameter - firstCallback < callbacks; }
};

/// What SPMDization, custom state machines and call folding make OpenMPOpt refer to.
constexpr llvm::StringLiteral calledByOpenMPOpt[] = {"__kmpc_barrier_simple_generic",
                                                     spmdBarrier,
                                                     threadsInBlock,
                                                     threadIdInBlock,
                                                     waveSize,
                                                     "__kmpc_global_thread_num",
                                                     "__kmpc_kernel_end_parallel",
                                                     "__kmpc_kernel_parallel"};

/// Assumptions that OpenMPOpt reads from a declaration.
constexpr llvm::StringLiteral noOpenMP = "omp_no_openmp", noParallelism = "omp_no_parallelism";

/// The constant by which a user promises that no parallel region is nested.
constexpr llvm::StringLiteral noNestedParallelism = "__omp_rtl_assume_no_nested_parallelism";

/// The constant by which -fopenmp-target-debug makes the device runtime print.
constexpr llvm::StringLiteral debugKind = "__omp_rtl_debug_kind";
/// What printf and assert call on the device, and what a device runtime that relies on a GPU C
/// library calls in turn.
constexpr llvm::StringLiteral printFunction = "__llvm_omp_vprintf",
                              assertFunction = "__assert_fail", libcPrintFunction = "rpc_fprintf";
/// The same for 21's runtime, which leaves printf its C name and arguments.
constexpr llvm::StringLiteral variadicPrintFunction = "printf",
                              libcVariadicPrintFunction = "vprintf";

/// The host runtime's functions that take a program's images, and that launch a kernel.
constexpr llvm::StringLiteral registerImages = "__tgt_register_lib",
                              launchKernel = "__tgt_target_kernel";
/// The names of those that map, copy or launch begin with this.
constexpr llvm::StringLiteral hostEntryPrefix = "__tgt_target_";
/// Copies a list of ranges between the host and a device.
constexpr llvm::StringLiteral updateData = "__tgt_target_data_update_mapper";
/// The host's function for a `declare mapper`, and what it calls to list an object's parts.
constexpr llvm::StringLiteral mapperPrefix = ".omp_mapper.",
                              addMapperEntry = "__tgt_push_mapper_component",
                              countMapperEntries = "__tgt_mapper_num_components";
/// What the host's runtime gives each thread of a kernel with a dynamic stack, unless this variable
/// of the environment says otherwise.
constexpr uint32_t defaultStackBytes = 16 * 1024;
constexpr llvm::StringLiteral stackSizeVariable = "LIBOMPTARGET_STACK_SIZE";

} // namespace offlink::openmp
