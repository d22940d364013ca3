// Decides whether a comparison fails a build. What it cannot check fails too.
#pragma once

#include "wrapper/tools/Arguments.h"
#include "wrapper/tools/Compare.h"

namespace offlink::wrapper {

class Gate {
public:
  /// Reads --fail-on, --fail-on-regression and --tolerance.
  static llvm::Expected<Gate> parse(const Arguments &arguments);

  bool isOn() const { return !conditions.empty(); }
  /// Fails if a condition names a figure that the build does not state.
  llvm::Error checkFigures(const Build &build) const;
  /// Marks each change that is tolerated or a regression. Returns why the build fails, if it does.
  std::vector<std::string> judge(BuildComparison &comparison) const;

private:
  struct Tolerance {
    double amount = 0;
    bool isPercentage = false;
  };

  bool tolerates(const Change &change) const;
  bool needsFigures() const;

  std::vector<llvm::StringRef> conditions;
  llvm::StringMap<Tolerance> tolerances;
};

} // namespace offlink::wrapper
