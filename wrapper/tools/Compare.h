// What has changed between two builds, for each target and kernel.
#pragma once

#include "wrapper/tools/Build.h"
#include "wrapper/tools/MatchKernels.h"

namespace offlink::wrapper {

struct Change {
  /// As --fail-on names it.
  llvm::StringRef what;
  std::string before, after;
  /// By how much it got worse, and from what. 0 if it did not, and `unbounded` if no number says.
  uint64_t loss = 0, base = 0;
  /// Set by the gate.
  bool isTolerated = false, isRegression = false;

  static constexpr uint64_t unbounded = UINT64_MAX;
  bool isWorse() const { return loss != 0; }
};

struct Comparison {
  KernelPair kernels;
  std::vector<Change> changes;
  /// Those of the new kernel, or else of the old.
  llvm::ArrayRef<std::string> holders;

  const KernelDescription &latest() const {
    return kernels.after ? *kernels.after : *kernels.before;
  }
  /// One of `statuses`.
  llvm::StringRef status() const;
  bool isWorse() const;
};

constexpr std::array<llvm::StringLiteral, 4> statuses = {"changed", "added", "removed",
                                                         "unchanged"};

struct TargetComparison {
  /// Either is empty if only one build has the target.
  std::string before, after;
  std::vector<Comparison> kernels;

  std::string name() const;
  size_t count(llvm::StringRef status) const;
};

struct BuildComparison {
  std::vector<TargetComparison> targets;
  /// The old targets that serve a GPU which no new one does.
  std::vector<std::string> lostTargets;
  /// For each other old target, its kernels that are now built only for other GPUs.
  std::map<std::string, std::vector<const KernelDescription *>> partlyLostTargets;
};

/// The result points into both builds.
BuildComparison compare(const Build &before, const Build &after);

} // namespace offlink::wrapper
