// Globalizes the objects that a parallel region may use, but that clang has left on the stack.
#pragma once

#include "workarounds/Outcome.h"

#include "llvm/IR/Module.h"

namespace offlink::workarounds {

/// For a slice, before optimisation. `alsoThoseRead` may be false only if every kernel will be
/// SPMDized.
Outcome globalizeSharedObjects(llvm::Module &slice, bool alsoThoseRead, bool &leavesReadObjects);

} // namespace offlink::workarounds
