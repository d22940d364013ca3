// Reads the MessagePack document of an NT_AMDGPU_METADATA note.
#pragma once

#include "common/abi/Occupancy.h"

#include "llvm/Support/Error.h"

#include <vector>

namespace offlink {

struct KernelMetadata {
  /// The symbol of the kernel's descriptor: its own, followed by ".kd".
  llvm::StringRef descriptor;
  Resources resources;
};

struct Metadata {
  /// Such as "amdgcn-amd-amdhsa--gfx90a:xnack-". Code object version 3 has none.
  llvm::StringRef target;
  std::vector<KernelMetadata> kernels;
};

/// Adds to `metadata`, which then points into `document`.
llvm::Error readMetadata(llvm::StringRef document, Metadata &metadata);

} // namespace offlink
