// Keeps each slice from describing the blocks that its copy of a function has lost.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

/// Drops the debug information of variables whose block has no code left. No debugger can stop
/// there.
void dropDeadScopes(llvm::Module &slice);

} // namespace offlink::device
