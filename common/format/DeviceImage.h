// Device code for one target, as a host file holds it.
#pragma once

#include "common/abi/OffloadKind.h"
#include "common/abi/TargetId.h"

namespace offlink {

/// Owns none of the strings that it refers to.
struct DeviceImage {
  OffloadKind kind = OffloadKind::None;
  llvm::StringRef triple;
  /// A target ID; empty for a CPU, or for code that suits any processor.
  llvm::StringRef arch;
  llvm::StringRef features;
  llvm::StringRef contents;
  /// Its ID in the bundle that it was read from, if any.
  llvm::StringRef bundleId;

  TargetId target() const { return {triple, arch}; }
};

} // namespace offlink
