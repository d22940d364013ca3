// The workarounds for the host's OpenMP runtime, libomptarget.
#pragma once

#include "common/abi/Occupancy.h"
#include "workarounds/Outcome.h"

#include "llvm/IR/Module.h"

namespace offlink::workarounds {

Outcome countMappedObjects(llvm::Module &host);
Outcome mendListsOfMaps(llvm::Module &host);

/// What the kernel's stack must be given in place of the runtime's default, or 0 if that will do.
uint32_t stackToAskFor(const Resources &kernel);
void askForStack(llvm::Module &registration, uint32_t bytes);

} // namespace offlink::workarounds
