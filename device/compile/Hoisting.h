// The back end moves all that it can out of a loop, and keeps it in registers. Out of the loop
// round a lean kernel's whole body that saves little, and can cost a wave of occupancy. Whether it
// has done so shows only by compiling the kernel again without.
#pragma once

#include "device/schedule/JobResult.h"

namespace offlink::device {

/// Whether the result has a lean kernel whose registers limit its occupancy.
bool mayHoistTooMuch(const Job &job, const JobResult &result);

/// Whether `first` is better than `second` in occupancy or scratch, and worse in neither.
bool needsLess(const Job &job, const JobResult &first, const JobResult &second);

} // namespace offlink::device
