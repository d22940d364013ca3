// Mends the structures that C code passes by value from outside the stack.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

/// For an AMDGPU slice, before optimisation.
void repairByValueArguments(llvm::Module &slice);

} // namespace offlink::device
