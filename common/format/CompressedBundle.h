// The compressed form of clang's offload bundles.
#pragma once

#include "common/Errors.h"

#include "llvm/Support/Allocator.h"

#include <optional>
#include <string>

namespace offlink {

constexpr llvm::StringLiteral compressedBundleMagic = "CCOB";

inline llvm::Error damagedBundle(const llvm::Twine &what) {
  return failure("damaged offload bundle: " + what);
}

/// These two read the compressed bundle at the start of `bytes`, without checking it.
unsigned compressedBundleFormatVersion(llvm::StringRef bytes);
/// Empty for version 1 with zlib, whose end is found only by decompressing it.
std::optional<uint64_t> compressedBundleSize(llvm::StringRef bytes);

/// The result is kept in `storage`.
llvm::Expected<llvm::StringRef> decompressBundle(llvm::StringRef bytes,
                                                 llvm::BumpPtrAllocator &storage);

struct BundleCompression {
  int level = 3;
  /// 2 or 3; by default, what this release's bundler writes.
  std::optional<unsigned> formatVersion;
};

llvm::Expected<std::string> compressBundle(llvm::StringRef bundle, const BundleCompression &how);

/// Rewrites the header of a version 2 bundle, for runtimes that know only version 1.
void downgradeToVersion1(std::string &compressed);

} // namespace offlink
