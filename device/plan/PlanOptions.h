// What a plan depends on, besides the program.
#pragma once

#include "device/index/Program.h"

#include "llvm/ADT/DenseSet.h"

namespace offlink::device {

/// Weights at which the planner changes its mind. They affect only speed and size: every choice of
/// them must give a program that computes the same.
struct Thresholds {
  /// Below this, a job of its own costs more than compiling a `noinline` function again.
  uint64_t smallestHeavyNoInline = 100;
  /// About where the AMDGPU inliner stops inlining a function that has several callers.
  uint64_t smallestHeavy = 600;
  /// The same, for one that it inlines eagerly.
  uint64_t smallestHeavyIfEager = 9000;
  /// Instructions that may be compiled repeatedly so that each kernel can inline its own copy.
  uint64_t affordableCopies = 6000;
  uint64_t largestCopiedConstant = 4096;

  /// A function that is defined once gets a slice of its own from this weight. Lighter ones of one
  /// input are grouped into slices of about `lightSlice`.
  uint64_t ownSlice = 200, lightSlice = 4000;
  /// Merged kernels are optimised on one core and, for OpenMP, in quadratic time. So they merge
  /// only over code that outweighs a kernel's fixed cost, and only when there are many copies of
  /// it.
  uint64_t smallestMerging = 2000, affordableRepeats = 10000;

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
