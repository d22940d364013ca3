// Describes a device image of any format.
#pragma once

#include "common/format/ImageDescription.h"

namespace offlink::wrapper {

/// Of a format that offlink does not look into, only the name is given.
llvm::Expected<ImageDescription> describeImage(llvm::StringRef bytes);

} // namespace offlink::wrapper
