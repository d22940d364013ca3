// Says why a slice was not in the cache, by comparing its key with that of the last link.
#pragma once

#include "device/schedule/CompileSlices.h"

namespace offlink::device {

/// Sets each slice's `whyCompiled`, and leaves this link's keys in the cache for the next.
void explainRecompiles(const CompiledImage &compiled, Cache &cache, Image &image);

} // namespace offlink::device
