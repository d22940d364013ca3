// Finds the flat pointers that can only lead to global memory.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

/// Casts each where it is made, so that LLVM's infer-address-spaces can rewrite its accesses.
void markGlobalPointers(llvm::Module &slice);

} // namespace offlink::device
