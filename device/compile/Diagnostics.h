// Collects what LLVM says while it compiles a job, so that a cached result can say it again.
#pragma once

#include "device/compile/Job.h"

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace offlink::device {

/// `into` must outlive the context.
void collectDiagnostics(llvm::LLVMContext &context, const CompileOptions &options,
                        std::vector<Diagnostic> &into);

} // namespace offlink::device
