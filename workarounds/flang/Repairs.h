// The workarounds for flang's faults. Each has a file of its own.
#pragma once

#include "workarounds/Outcome.h"

#include "llvm/IR/Module.h"

namespace offlink::workarounds {

/// For an OpenMP slice, before optimisation.
Outcome runOrderedLoopsOnOneThread(llvm::Module &slice);

} // namespace offlink::workarounds
