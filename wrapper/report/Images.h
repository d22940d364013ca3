// Describes a device image of any format.
#pragma once

#include "device/describe/Describe.h"

namespace offlink::wrapper {

/// Of a format that offlink does not look into, only the name is given.
llvm::Expected<device::ImageDescription> describeImage(llvm::StringRef bytes);

} // namespace offlink::wrapper
