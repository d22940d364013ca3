// Lets the lanes of one wave wait for each other at the guard of a local static.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

void retryGuardsAsWave(llvm::Module &input);

} // namespace offlink::device
