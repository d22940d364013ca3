#ifndef OFFLINK_RUNTIME_STUBS_GPU_LOADEDIMAGES_H
#define OFFLINK_RUNTIME_STUBS_GPU_LOADEDIMAGES_H

#include "runtime-stubs/gpu/TargetId.h"

#include <vector>

namespace offlink::stubs {

/// What the process's HIP and OpenMP images are built for: a list for each section that holds any,
/// the program's own first. Runtimes ask about the device before they hand an image over.
std::vector<std::vector<TargetId>> findLoadedImages();

} // namespace offlink::stubs

#endif
