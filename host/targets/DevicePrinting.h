// Gives OpenMP programs printf and assert on AMDGPU, if LLVM 19's device runtime expects a GPU C
// library that is not there. embedded/PrintBuffer.h describes how they work.
#pragma once

#include "host/targets/TargetGroups.h"

namespace offlink::host {

/// Adds the device's printing code to the groups that need it. If it returns true, the host link
/// must add the host's printing code, and --wrap openmp::launchKernel.
bool addDevicePrinting(llvm::MutableArrayRef<TargetGroup> groups, llvm::BumpPtrAllocator &storage);

} // namespace offlink::host
