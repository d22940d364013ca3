// Describes a device image of any format.
#pragma once

#include "common/format/ImageDescription.h"

namespace offlink {

/// For a format that offlink cannot read, gives only the name of the format.
llvm::Expected<ImageDescription> describeImage(llvm::StringRef bytes);

} // namespace offlink
