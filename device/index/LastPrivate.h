// Repairs `lastprivate` in loops with a static schedule.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::device {

void repairLastPrivates(llvm::Module &input);

} // namespace offlink::device
