// Gives each thread its own copy of the small variables that only sequential code writes.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

/// Before optimisation. Returns whether it has relied on the generic kernels being SPMDized.
bool moveReadVariablesToStack(llvm::Module &slice);

} // namespace offlink::device
