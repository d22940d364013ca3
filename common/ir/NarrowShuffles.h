// A reduction's helper moves an array or structure between lanes in pieces. Clang stores 32 bits
// even for a piece of one or two bytes, past the end of its copy, and the optimiser then drops the
// reduction.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink {

/// Returns whether it changed the module.
bool narrowShuffledStores(llvm::Module &input);

} // namespace offlink
