// Lets the lanes of a wave take turns at OpenMP's locks and critical sections.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

void lockOneLaneAtATime(llvm::Module &input);

} // namespace offlink::device
