// Where a dynamic loop's entry points take a source location, those of offlink's runtime take a
// reference to the thread's progress. It becomes a local variable here, before optimisation.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

void keepLoopProgressOnStack(llvm::Module &slice);

} // namespace offlink::device
