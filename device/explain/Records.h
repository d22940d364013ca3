// What the user is told of a link's slices and kernels, as lines and for reports.
#pragma once

#include "device/link/LinkImage.h"

namespace offlink::device {

/// All of the image but its contents.
Image recordImage(const CompiledImage &compiled);

/// Prints one line for each slice.
void printSlices(const Plan &plan, llvm::ArrayRef<SliceRecord> records, const Services &services);

/// Prints the slices' remarks and warnings in a fixed order. Slices that hold copies of one
/// function repeat its messages, and those are printed once.
void printDiagnostics(const CompiledImage &compiled, const FinalResources &resources,
                      const Services &services);

} // namespace offlink::device
