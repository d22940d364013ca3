// Finds which kernel of one build is which kernel of another.
#pragma once

#include "wrapper/tools/Build.h"

namespace offlink::wrapper {

/// One side is null for a kernel that was added or removed.
struct KernelPair {
  const KernelDescription *before = nullptr, *after = nullptr;
};

/// Returns the pairs in the order of `after`, and then the removed kernels. A kernel that several
/// files hold may be in several pairs.
std::vector<KernelPair> matchKernels(const BuildTarget &before, const BuildTarget &after);

} // namespace offlink::wrapper
