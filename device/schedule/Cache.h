// The on-disk store of indexes, pieces and compiled slices.
#pragma once

#include "device/support/Digest.h"

#include "llvm/Support/Error.h"

#include <optional>

namespace offlink::device {

struct CacheStatistics {
  std::string folder;
  uint64_t entries = 0, bytes = 0, limit = 0;
  /// Slices, since the cache was last cleared.
  uint64_t hits = 0, misses = 0;
};

/// Entries never change, appear by rename, and carry a checksum of their key and contents. So
/// links need no lock, and whatever goes wrong with the store is only a miss.
class Cache {
public:
  /// A cache that is disabled, or has no usable folder, holds nothing.
  explicit Cache(bool enabled);
  Cache(const Cache &) = delete;
  Cache &operator=(const Cache &) = delete;
  /// Adds the link to the statistics, and evicts old entries if the size limit is near.
  ~Cache();

  std::optional<std::string> get(llvm::StringRef key) const;
  void put(llvm::StringRef key, llvm::StringRef contents);
  void countSlices(uint64_t found, uint64_t compiled) { hits += found, misses += compiled; }

  static llvm::Expected<CacheStatistics> statistics();
  static llvm::Error setLimit(uint64_t bytes);
  static llvm::Error clear();

private:
  std::string pathOf(llvm::StringRef key) const;

  std::string folder;
  Digest build;
  uint64_t bytesWritten = 0, hits = 0, misses = 0;
};

} // namespace offlink::device
