// What one host object says about offloading.
#pragma once

#include "host/DeviceImage.h"

#include "llvm/Support/Allocator.h"

namespace offlink::host {

/// Begins the symbol of every offload entry.
constexpr llvm::StringLiteral entryPrefix = ".offloading.entry.";

/// A kernel or variable that host code asks a runtime to find in the device image.
struct OffloadEntry {
  OffloadKind kind;
  /// The host symbol of the entry itself.
  std::string symbol;
  /// Zero for a kernel.
  uint64_t size;
  uint32_t flags;

  llvm::StringRef deviceName() const;
  /// True for the entry of "#pragma omp requires", which stands for nothing on the device.
  bool isRequirement() const { return kind == OffloadKind::OpenMP && (flags & 0x10) != 0; }
  bool isManaged() const { return kind != OffloadKind::OpenMP && size != 0 && (flags & 7) == 1; }
};

struct OffloadContents {
  std::vector<DeviceImage> images;
  std::vector<OffloadEntry> entries;
  /// Its entry table has the layout of another LLVM release, and was not read.
  bool hasForeignEntries = false;
  /// The __hip_fatbin and __hip_gpubin_handle symbols that code from the old HIP driver needs.
  std::vector<std::string> oldDriverSymbols;
  /// It names libraries for lld to add, by "#pragma comment(lib)".
  bool namesLibraries = false;
  /// For a bundle, the part that the host linker must be given in its place.
  llvm::StringRef bundledHostCode;

  bool offloads() const { return !images.empty() || !entries.empty() || hasForeignEntries; }
};

/// Reads an ELF object, host bitcode, a bare offload binary or a bundle; any other file holds
/// nothing. The result points into `bytes` and `storage`.
llvm::Expected<OffloadContents> readOffloadContents(llvm::StringRef bytes,
                                                    llvm::BumpPtrAllocator &storage);

/// Reads the finished images of a program or shared library.
llvm::Expected<std::vector<DeviceImage>> readLinkedImages(llvm::StringRef bytes,
                                                          llvm::BumpPtrAllocator &storage);

} // namespace offlink::host
