// Lets the lanes of one wave wait for each other at the lock of a local static.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

void initializeStaticsAsWave(llvm::Module &input);

} // namespace offlink::device
