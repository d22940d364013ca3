// Summarises all inputs, in parallel and through the cache.
#pragma once

#include "device/index/Program.h"
#include "device/schedule/Tools.h"

namespace offlink::device {

/// By request, and by input. Fails with the name of each damaged input.
llvm::Expected<std::vector<std::vector<IndexedInput>>>
indexInputs(llvm::ArrayRef<ImageRequest> requests, const Tools &tools);

} // namespace offlink::device
