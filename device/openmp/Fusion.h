// Fuses the two loops of `distribute parallel for`.
#pragma once

#include "device/openmp/StaticLoop.h"

namespace offlink::device {

using StaticLoops = llvm::DenseMap<llvm::Function *, llvm::SmallVector<StaticLoop, 2>>;

/// `teams` is a `distribute` loop. If it is left to start a region for each of its chunks, returns
/// the construct that is to blame.
llvm::StringRef fuseWithInnerLoop(const StaticLoop &teams, const StaticLoops &all);

} // namespace offlink::device
