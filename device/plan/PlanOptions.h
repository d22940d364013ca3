// What a plan depends on, besides the program.
#pragma once

#include "device/index/Program.h"

#include "llvm/ADT/DenseSet.h"

namespace offlink::device {

/// The figures of the cost model, which Costs.cpp explains. They affect only speed and size: every
/// choice of them must give a program that computes the same.
struct Thresholds {
  /// The inline costs above which the AMDGPU inliner leaves a call, in the two cases of Inlining.h.
  uint64_t inlinerLimit = 480, eagerInlinerLimit = 9000;
  /// That for a function which never returns, whose calls the inliner takes to be cold.
  uint64_t coldInlinerLimit = 30;
  /// What the runtime's allocator adds to a function for each variable that stays on the heap.
  uint64_t heapVariableWeight = 400, heapVariableInlineCost = 100;
  /// What a job costs before its first instruction. Functions that weigh less are grouped, by
  /// input, into slices of about `lightSlice`.
  uint64_t jobWeight = 200, lightSlice = 4000;
  /// The instructions or bytes of one symbol that may be repeated, where copies give better code.
  uint64_t affordableCopies = 1000, affordableBytes = 4096;
  /// A larger constant is defined once, and only shown to other slices.
  uint64_t largestCopiedConstant = 256;
  /// Merged kernels are optimised on one core and, for OpenMP, in quadratic time. So those merge
  /// only if each repeats the first weight. Any merge only if all together repeat the second.
  uint64_t smallestMerging = 2000, affordableRepeats = 10000;
  /// Other kernels are bundled, so that repeats are at most one part in this many of their work.
  uint64_t workPerRepeat = 16;
  /// Limits on the constants and functions that a slice is shown, to fold or inline them.
  uint64_t largestShownConstant = 64 << 10, shownBytesPerSlice = 256 << 10;
  uint64_t largestShownFunction = 600, shownInstructionsPerSlice = 10000;

  /// A gap this small between fixed LDS rarely costs a kernel another granule.
  uint64_t tolerableLdsWaste = 256;

  /// For tests: thresholds under which small programs take the paths of large ones. Seed 0 gives
  /// the usual ones.
  static Thresholds vary(unsigned seed);
};

struct PlanOptions {
  Thresholds thresholds;
  /// Unless this is empty, the image is one slice for this reason.
  std::string wholeImageReason;
  /// Kernels whose slices hold all the code that they reach.
  llvm::DenseSet<NodeId> selfContained{};
  /// Kernels in whose slices every function leaves half of the vector registers to AGPRs.
  llvm::DenseSet<NodeId> splitRegisters{};
  /// Kernels whose bodies are dropped from a whole image, in order to try the others alone.
  std::vector<NodeId> emptied;
};

} // namespace offlink::device
