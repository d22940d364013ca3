// Finds which kernel of one build is which kernel of another.
#pragma once

#include "device/describe/Describe.h"

#include "llvm/ADT/ArrayRef.h"

namespace offlink::wrapper {

/// One side is null for a kernel that was added or removed.
struct KernelPair {
  const device::KernelDescription *before = nullptr, *after = nullptr;
};

/// Returns the pairs in the order of `after`, and then the removed kernels.
std::vector<KernelPair> matchKernels(llvm::ArrayRef<const device::KernelDescription *> before,
                                     llvm::ArrayRef<const device::KernelDescription *> after);

} // namespace offlink::wrapper
