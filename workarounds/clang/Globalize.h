// Moves local objects from their thread's stack to memory that the whole team can reach.
#pragma once

#include "workarounds/clang/FlatAddresses.h"

namespace offlink::workarounds {

/// The objects are allocas and `byval` parameters.
Outcome globalize(llvm::ArrayRef<llvm::Value *> objects, llvm::Module &module,
                  Flattener &flattener);

} // namespace offlink::workarounds
