// Gives OpenMP programs printf and assert on AMDGPU, unless the link has a GPU C library.
// embedded/PrintBuffer.h describes how they work.
#pragma once

#include "embedded/Embedded.h"
#include "host/targets/TargetGroups.h"

namespace offlink::host {

/// Whether the OpenMP device runtime calls a GPU C library that no other member provides.
bool lacksLibc(const TargetGroup &group);

/// Adds the device's printing code to the groups that need it. Unless none does, the host link
/// must add the host's printing code.
embedded::Printing addDevicePrinting(llvm::MutableArrayRef<TargetGroup> groups,
                                     llvm::BumpPtrAllocator &storage);

} // namespace offlink::host
