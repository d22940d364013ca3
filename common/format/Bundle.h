// Clang's offload bundles: HIP's fat binaries, and what the old HIP driver puts into objects.
#pragma once

#include "common/format/DeviceImage.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace offlink {

constexpr llvm::StringLiteral bundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr uint64_t bundleAlignment = 4096;

/// Describes the entry with an ID such as "hip-amdgcn-amd-amdhsa--gfx90a". The host's entry has
/// the kind None.
DeviceImage describeBundleEntry(llvm::StringRef id, llvm::StringRef contents);

bool isHostEntry(const DeviceImage &entry);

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

} // namespace offlink
