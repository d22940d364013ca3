// Chooses the next plan for an image after one has failed.
#pragma once

#include "device/explain/Failures.h"

namespace offlink::device {

class Replanner {
public:
  explicit Replanner(PlanOptions first) : options(std::move(first)) {}

  const PlanOptions &nextOptions() const { return options; }
  /// Whether the next plan only tries some kernels, and so gives no image to keep.
  bool isTrial() const { return !options.emptied.empty(); }

  /// Takes the faults of `plan`, which was made from nextOptions(). Returns false to give up.
  bool replan(const Plan &plan, std::vector<Fault> faults);
  /// After a trial that had no faults.
  void passTrial();

  /// What the user should be told after giving up.
  llvm::ArrayRef<Fault> faultsToReport() const { return reported; }
  const std::vector<Replan> &history() const { return replans; }

private:
  bool isolateKernels(const Plan &plan);
  void fallBackToPlainLto(const Plan &plan);

  PlanOptions options;
  std::vector<Fault> reported;
  std::vector<Replan> replans;
  unsigned rounds = 0;
  bool fellBack = false, passedTrial = false;
};

} // namespace offlink::device
