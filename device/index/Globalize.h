// Globalizes the objects that clang shares with a parallel region, but leaves on the stack.

#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

/// Does nothing to a module that starts no parallel region.
void globalizeSharedObjects(llvm::Module &input);

} // namespace offlink::device
