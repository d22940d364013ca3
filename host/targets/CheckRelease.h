// Refuses an object whose entry table or device code is from an LLVM release that cannot be linked.
#pragma once

#include "host/inputs/InputFiles.h"

namespace offlink::host {

llvm::Error checkRelease(const HostObject &object);

} // namespace offlink::host
