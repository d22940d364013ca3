// Collects what LLVM says while it compiles a job, so that a cached result can say it again.
#pragma once

#include "device/schedule/JobResult.h"

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace offlink::device {

struct Transcript {
  std::vector<Diagnostic> diagnostics;
  /// OpenMPOpt's remarks, kept for reports whether or not the user asked for remarks.
  std::vector<OpenMPNote> openMPNotes;
  /// Set while OpenMPOpt runs. Other passes are spared the cost of composing remarks.
  bool inOpenMPOpt = false;
  /// It ran out of iterations, and may have left a kernel's environment at odds with its code.
  bool openMPOptGaveUp = false;
};

/// `into` must outlive the context.
void collectDiagnostics(llvm::LLVMContext &context, const CompileOptions &options,
                        Transcript &into);

} // namespace offlink::device
