// Puts the failures of slices in the user's terms: kernels, objects and source lines.
#pragma once

#include "device/schedule/CompileSlices.h"

namespace offlink::device {

/// Succeeds if no slice failed. A crash also leaves a reproducer in the temporary folder.
llvm::Error explainFailures(llvm::ArrayRef<CompiledImage> images);

} // namespace offlink::device
