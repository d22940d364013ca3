// What the user is told of a link's slices and kernels, as lines and for reports.
#pragma once

#include "device/explain/Failures.h"

namespace offlink::device {

/// All of the image but its contents.
Image recordImage(const CompiledImage &compiled);

/// Prints one line for each plan that was given up, and one for each slice.
void printSlices(const Plan &plan, const Image &image, const Services &services);

/// Prints the slices' remarks and warnings in a fixed order. Slices that hold copies of one
/// function repeat its messages, and those are printed once.
void printDiagnostics(const CompiledImage &compiled, const FinalResources &resources,
                      const Services &services);

/// Warns of the runtimes' limits. A verbose link also says what the verifier could not prove.
void printFindings(const Plan &plan, llvm::ArrayRef<Finding> findings, const Tools &tools);

} // namespace offlink::device
