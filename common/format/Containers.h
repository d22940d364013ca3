// A container holds device images: a bundle, an offload binary or NVIDIA's fat binary.
#pragma once

#include "common/format/Bundle.h"

namespace offlink {

struct Container {
  enum class Format { OffloadBinary, Bundle, CompressedBundle, CudaFatBinary };

  Format format;
  /// The format version of a compressed bundle; otherwise 0.
  unsigned version = 0;
  llvm::StringRef bytes;
  /// Includes a bundle's host entries.
  std::vector<DeviceImage> images;

  /// Such as "compressed bundle v2".
  std::string formatName() const;
};

/// Whether `bytes` begin with a container.
bool isContainer(llvm::StringRef bytes);

/// Reads containers that stand back to back, or with zeros between them. The result points into
/// `bytes` and `storage`.
llvm::Expected<std::vector<Container>> readContainers(llvm::StringRef bytes,
                                                      llvm::BumpPtrAllocator &storage);

} // namespace offlink
