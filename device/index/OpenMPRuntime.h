// Finds the OpenMP device runtime among the inputs, and settles what each use of it means.
#pragma once

#include "device/index/Program.h"

namespace offlink::device {

/// A step of resolveSymbols. It turns the handovers into edges, whether or not there is a runtime.
void connectOpenMPRuntime(Program &program);

} // namespace offlink::device
