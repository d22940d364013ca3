// Finds what the parallel regions of generic kernels may do to the main thread's local objects.
#pragma once

#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Module.h"

namespace offlink::workarounds {

enum class RegionAccess : uint8_t { Reads, MayWrite };

/// The keys are allocas and `byval` parameters. Any other object is proved to be out of all
/// regions' reach.
llvm::MapVector<llvm::Value *, RegionAccess> findRegionAccesses(llvm::Module &slice);

} // namespace offlink::workarounds
