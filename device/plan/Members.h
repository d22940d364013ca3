// Finds what a slice must hold, given what it defines.
#pragma once

#include "device/plan/Plan.h"

namespace offlink::device {

/// Sets `members`, `sharedCallees`, `hasKernels`, `callsEscaped` and `weight`, in time proportional
/// to them.
void collectMembers(const Program &program, const Sharing &sharing, Slice &slice);

/// Whether OpenMPOpt rewrites the variable, so that only the slice of its kernel may see its value.
bool belongsToKernel(const Program &program, NodeId variable);

} // namespace offlink::device
