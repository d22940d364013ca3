// One try at some images: from their plans to verified contents, or to faults.
#pragma once

#include "device/explain/Failures.h"

namespace offlink::device {

struct Outcome {
  CompiledImage compiled;
  /// Complete if there are no faults.
  LinkedImage linked;
  std::vector<Finding> findings;
  std::vector<Fault> faults;
};

/// Returns one outcome for each plan. All share one pool of workers, which load `plugins`.
std::vector<Outcome> runRound(llvm::ArrayRef<Plan> plans, llvm::ArrayRef<std::string> plugins,
                              const Tools &tools);

} // namespace offlink::device
