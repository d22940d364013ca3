// Clang's offload bundles: HIP's fat binaries, and what the old HIP driver puts into objects.
#pragma once

#include "host/DeviceImage.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Allocator.h"

#include <optional>

namespace offlink::host {

constexpr llvm::StringLiteral bundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr uint64_t bundleAlignment = 4096;

/// Describes the entry with an ID such as "hip-amdgcn-amd-amdhsa--gfx90a". The host's entry has
/// the kind None.
DeviceImage describeBundleEntry(llvm::StringRef id, llvm::StringRef contents);

/// Reads a plain or compressed bundle. Decompressed bytes are kept in `storage`.
llvm::Expected<std::vector<DeviceImage>> readBundle(llvm::StringRef bytes,
                                                    llvm::BumpPtrAllocator &storage);

struct BundleEntry {
  std::string id;
  llvm::StringRef contents;
};

std::string writeBundleEntries(llvm::ArrayRef<BundleEntry> entries, uint64_t alignment);
/// Returns a fat binary: an empty entry for the host, then the images.
std::string writeBundle(llvm::ArrayRef<DeviceImage> images);

struct BundleCompression {
  int level = 3;
  /// 2 or 3; by default, what this release's bundler writes.
  std::optional<unsigned> formatVersion;
};

llvm::Expected<std::string> compressBundle(llvm::StringRef bundle, const BundleCompression &how);

} // namespace offlink::host
