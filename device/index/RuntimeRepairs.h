// Repairs LLVM 19's OpenMP device runtime for teams that are smaller than their work-group.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

/// Does nothing to a module that is not the whole runtime.
void repairOpenMPRuntime(llvm::Module &runtime);

} // namespace offlink::device
