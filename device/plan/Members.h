// Finds what a slice must hold, given what it defines.
#pragma once

#include "device/plan/Plan.h"

namespace offlink::device {

/// Sets `members`, `sharedCallees`, `hasKernels`, `callsEscaped` and `weight`, in time proportional
/// to them.
void collectMembers(const Plan &plan, Slice &slice);

} // namespace offlink::device
