// Fixes the addresses of LDS variables that kernels reach through other slices.
#pragma once

#include "device/plan/Plan.h"

namespace offlink::device {

/// The alignment that LLVM would give the variable, to suit the widest access that fits in it.
uint64_t fixedAlignmentOf(const Symbol &variable);

/// Sets the plan's `ldsAddresses`, and each slice's `fixedLds` and `reservedLds`. Returns the
/// variables whose fixed addresses would waste a kernel's LDS; the plan is good if there are none.
std::vector<NodeId> layOutSharedLds(const Program &program, Plan &plan);

} // namespace offlink::device
