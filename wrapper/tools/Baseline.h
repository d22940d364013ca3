// A build's kernels as JSON that is the same in every checkout, with a line for each kernel.
#pragma once

#include "wrapper/tools/Build.h"

namespace offlink::wrapper {

void printBaseline(llvm::raw_ostream &out, const Build &build);

/// Like `readBuild`, but the file may also be a baseline, any other output of `inspect --json`, or
/// a JSON report.
llvm::Expected<Build> readBuildOrBaseline(llvm::StringRef path,
                                          llvm::ArrayRef<llvm::StringRef> architectures);

} // namespace offlink::wrapper
