// Compiles the slices of all images in one pool of threads, through the cache.
#pragma once

#include "device/LinkContext.h"

namespace offlink::device {

/// Sets each build's `settings` and `slices`. Fails with the errors of every slice.
llvm::Error compileSlices(LinkContext &context, llvm::MutableArrayRef<ImageBuild> builds);

} // namespace offlink::device
