// Puts what went wrong with a plan in the user's terms: kernels, objects and source lines.
#pragma once

#include "device/link/LinkImage.h"
#include "device/verify/Verify.h"

namespace offlink::device {

struct Fault {
  enum class Kind : uint8_t {
    Other,
    /// A kernel's registers do not let its largest work-group fit a compute unit.
    RegistersDoNotFit,
    /// The machine failed. Another plan would make the image depend on that.
    Environment,
  };
  Kind kind;
  std::string message;
  /// What it is about, if that is known.
  std::vector<NodeId> symbols;
  std::optional<JobFiles> reproducer;
};

std::vector<Fault> explainFailures(const CompiledImage &image);
std::vector<Fault> explainLinkError(llvm::Error error);
std::vector<Fault> explainUnsound(const Plan &plan, llvm::ArrayRef<Finding> findings);
std::string explainFinding(const Plan &plan, const Finding &finding);

/// Also saves the reproducers in the temporary folder.
llvm::Error report(llvm::ArrayRef<Fault> faults);

} // namespace offlink::device
