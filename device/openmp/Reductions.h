// Tells offlink's runtime what it needs to know about a slice's reductions.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

/// Before optimisation.
void prepareReductions(llvm::Module &slice);

} // namespace offlink::device
