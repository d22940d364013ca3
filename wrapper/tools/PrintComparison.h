// The forms in which `offlink diff` prints a comparison.
#pragma once

#include "wrapper/report/Format.h"
#include "wrapper/tools/Compare.h"

namespace offlink::wrapper {

struct ComparisonStyle {
  bool showsFullNames = false;
  /// For a build of many files.
  bool showsFiles = false;

  std::string nameOf(const KernelDescription &kernel) const;
};

void printComparison(const BuildComparison &comparison, const ComparisonStyle &style);
void printComparisonAsJson(const BuildComparison &comparison, llvm::ArrayRef<std::string> faults);
/// `faults` are the gate's, and absent without one.
void printComparisonAsMarkdown(const BuildComparison &comparison, const ComparisonStyle &style,
                               std::optional<llvm::ArrayRef<std::string>> faults);

} // namespace offlink::wrapper
