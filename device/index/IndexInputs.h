// Summarises all inputs, in parallel and through the cache.
#pragma once

#include "device/LinkContext.h"

namespace offlink::device {

/// Sets each build's `inputs`. Fails with the name of each damaged one.
llvm::Error indexInputs(LinkContext &context, llvm::MutableArrayRef<ImageBuild> builds);

} // namespace offlink::device
