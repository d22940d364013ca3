// The on-disk store of indexes, pieces and compiled slices.
#pragma once

#include "device/schedule/CacheFolder.h"
#include "device/support/Digest.h"

#include <optional>

namespace offlink::device {

/// Entries never change, appear by rename, and carry a checksum of their key and contents. So
/// readers need no lock, and whatever goes wrong with the store is only a miss.
class Cache {
public:
  /// A cache that is disabled, or has no usable folder, holds nothing.
  explicit Cache(bool enabled);

  std::optional<std::string> get(llvm::StringRef key) const;
  void put(llvm::StringRef key, llvm::StringRef contents);
  void countSlices(uint64_t found, uint64_t compiled);

private:
  std::string pathOf(llvm::StringRef key) const;

  std::unique_ptr<CacheFolder> folder;
  Digest build;
};

} // namespace offlink::device
