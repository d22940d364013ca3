// Keeps the back end from moving loads past fences and barriers.
#pragma once

#include "llvm/CodeGen/MachineFunction.h"

namespace offlink::device {

/// These two go before and after MachineSink.
void guardFences(llvm::MachineFunction &function);
void removeFenceGuards(llvm::MachineFunction &function);

} // namespace offlink::device
