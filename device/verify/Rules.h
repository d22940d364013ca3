// The rules that an image must keep. Each function adds to `findings`.
#pragma once

#include "device/verify/Reach.h"
#include "device/verify/Verify.h"

namespace offlink::device::verify {

using Severity = Finding::Severity;

/// Returns whether the image's kernels can be found, so that the other rules apply.
bool checkLoading(const Image &image, std::vector<Finding> &findings);
/// Returns whether the image's code can be decoded.
bool checkDecodable(const Image &image, std::vector<Finding> &findings);

/// What the descriptor and the metadata show without the code.
void checkDescriptor(const Image &image, const Kernel &kernel, std::vector<Finding> &findings);

/// What the descriptor gives.
RegisterCounts registersOf(const Processor &processor, const Kernel &kernel);
bool hasDynamicStack(const Image &image, const Kernel &kernel);

void checkCode(const Image &image, const Kernel &kernel, const CallGraph &graph, const Reach &reach,
               std::vector<Finding> &findings);

} // namespace offlink::device::verify
