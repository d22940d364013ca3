// Offers an AMDGPU link the parts of the device support library that it may need.
#pragma once

#include "host/targets/TargetGroups.h"

namespace offlink::host {

/// They are lazy and come last, so any other definition wins.
void addSupportLibrary(TargetGroup &group);

/// Whether a device object leaves a symbol undefined that the library has.
bool needsSupportLibrary(llvm::StringRef object);

} // namespace offlink::host
