// Finds which kernel of one build is which kernel of another.
#pragma once

#include "common/format/ImageDescription.h"

#include "llvm/ADT/ArrayRef.h"

namespace offlink::wrapper {

/// One side is null for a kernel that was added or removed.
struct KernelPair {
  const KernelDescription *before = nullptr, *after = nullptr;
};

/// Returns the pairs in the order of `after`, and then the removed kernels.
std::vector<KernelPair> matchKernels(llvm::ArrayRef<const KernelDescription *> before,
                                     llvm::ArrayRef<const KernelDescription *> after);

} // namespace offlink::wrapper
