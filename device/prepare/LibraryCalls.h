// Turns what the AMDGPU back end cannot compile into calls of the support library.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

/// For maths intrinsics, and atomic operations that are too wide or misaligned.
void callSupportLibrary(llvm::Module &input);

} // namespace offlink::device
