// Rewrites the loops in which a thread gets single iterations, as a HIP programmer would write
// them.
#pragma once

#include "device/openmp/StaticLoop.h"

namespace offlink::device {

/// `loops` are all those of one function.
void simplifyUnitChunks(llvm::ArrayRef<StaticLoop> loops);

} // namespace offlink::device
