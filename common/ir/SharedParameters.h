// Withdraws a false claim about the variables that an OpenMP region shares.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink {

/// With -g, clang puts a region's body into a function of its own, and marks the addresses of its
/// variables `noalias`. The optimiser then keeps their values across barriers and locks, although
/// other threads write them. Returns whether it changed the module.
bool letSharedVariablesAlias(llvm::Module &input);

} // namespace offlink
