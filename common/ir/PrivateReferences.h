// Gives a team's private copy of a referenced object all the room that it needs.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink {

/// Returns whether it changed the module.
bool enlargePrivateReferences(llvm::Module &input);

} // namespace offlink
