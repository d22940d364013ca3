// The barriers of offlink's runtime stay calls while a slice is optimised, so that they can be
// found.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

/// Removes those between which and their neighbours no two threads can touch the same memory.
void removeIdleBarriers(llvm::Function &spmdKernel);

void inlineBarriers(llvm::Module &slice);

} // namespace offlink::device
