// The cache's folder: where it is, how much it holds, and which entries must go.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace offlink::device {

struct CacheStatistics {
  std::string folder;
  uint64_t entries = 0, bytes = 0, limit = 0;
  /// Slices, since the cache was last cleared.
  uint64_t hits = 0, misses = 0;
};

class CacheFolder {
public:
  static llvm::Expected<std::unique_ptr<CacheFolder>> open();

  explicit CacheFolder(std::string path);
  CacheFolder(const CacheFolder &) = delete;
  CacheFolder &operator=(const CacheFolder &) = delete;
  ~CacheFolder();

  std::string pathOfEntry(llvm::StringRef digest) const;
  /// An entry for which there is no room waits until this object's end. Making room at once could
  /// evict what the same link is about to look up.
  void store(llvm::StringRef entry, llvm::ArrayRef<llvm::StringRef> parts);
  void countSlices(uint64_t hits, uint64_t misses);

  CacheStatistics statistics();
  llvm::Error setLimit(uint64_t bytes);
  llvm::Error clear();

private:
  struct Usage;

  void update(llvm::function_ref<void(Usage &)> change);
  bool save(Usage usage) const;
  bool storeIfRoom(llvm::StringRef entry, llvm::ArrayRef<llvm::StringRef> parts);
  uint64_t evictDownTo(uint64_t bytes) const;

  std::string path;
  uint64_t limit;
  /// The open file of the counts, or -1 once it has proved unusable.
  int usageFile;
  /// Each entry's path and contents.
  std::vector<std::pair<std::string, std::string>> waiting;
  uint64_t waitingBytes = 0;
};

} // namespace offlink::device
