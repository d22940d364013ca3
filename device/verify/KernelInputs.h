// Which implicit inputs a kernel receives from the hardware, and which it hands to a callee.
#pragma once

#include "device/verify/Reach.h"

namespace offlink::device::verify {

/// Also true for an input that the kernel can make up, such as the ID in a dimension of size 1.
bool enablesInput(const Kernel &kernel, Need input);

/// Whether the callee's register certainly holds something other than the input.
bool omitsInput(const Kernel &kernel, const Call &call, const ImplicitInput &input);

} // namespace offlink::device::verify
