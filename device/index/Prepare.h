// The changes that an input's module gets before anything reads it.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

/// Every phase that parses an input calls this first, so that all see the same symbols and code.
void prepareModule(llvm::Module &input);

} // namespace offlink::device
