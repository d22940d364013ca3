// Replaces the heap of LLVM 19's OpenMP device runtime for AMDGPU by one that reuses memory.
#pragma once

#include "host/targets/TargetGroups.h"

namespace offlink::host {

/// Does nothing if the group has another runtime, or any other malloc.
void addDeviceHeap(TargetGroup &group);

} // namespace offlink::host
