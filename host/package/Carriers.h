// Bundles and offload binaries: the wrappings in which sections and files carry device images.
#pragma once

#include "host/Bundle.h"

namespace offlink::host {

struct Carrier {
  enum class Format { OffloadBinary, Bundle, CompressedBundle, CudaFatBinary };

  Format format;
  /// Of a compressed bundle's format.
  unsigned version = 0;
  llvm::StringRef bytes;
  /// A bundle's entries for the host are among them.
  std::vector<DeviceImage> images;

  /// Such as "compressed bundle v2".
  std::string formatName() const;
};

/// Whether `bytes` begin with a carrier.
bool isCarrier(llvm::StringRef bytes);
bool isCarrierSection(llvm::StringRef name);
bool isHostEntry(const DeviceImage &entry);

/// Reads carriers that stand back to back, or with zeros between them. The result points into
/// `bytes` and `storage`.
llvm::Expected<std::vector<Carrier>> readCarriers(llvm::StringRef bytes,
                                                  llvm::BumpPtrAllocator &storage);

} // namespace offlink::host
