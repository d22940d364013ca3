// What the link needs from one host object: its device images and its offload entries.
#pragma once

#include "common/format/DeviceImage.h"
#include "common/format/EntryTable.h"

#include "llvm/Support/Allocator.h"

namespace offlink::host {

struct OffloadContents {
  std::vector<DeviceImage> images;
  EntryTable table;
  /// The __hip_fatbin and __hip_gpubin_handle symbols that code from the old HIP driver needs.
  std::vector<std::string> oldDriverSymbols;
  /// The object names libraries for lld to add, by "#pragma comment(lib)".
  bool namesLibraries = false;
  /// The old HIP driver made the object from what offlink's lld passed on. It has no host code.
  bool isPassedOn = false;
  /// For a bundle, the part that the host linker must be given in its place.
  llvm::StringRef bundledHostCode;

  bool offloads() const { return !images.empty() || !table.entries.empty() || table.isForeign; }
};

/// Reads an ELF object, host bitcode, a bare offload binary or a bundle; any other file holds
/// nothing. The result points into `bytes` and `storage`.
llvm::Expected<OffloadContents> readOffloadContents(llvm::StringRef bytes,
                                                    llvm::BumpPtrAllocator &storage);

/// Reads the finished images of a program or shared library.
llvm::Expected<std::vector<DeviceImage>> readLinkedImages(llvm::StringRef bytes,
                                                          llvm::BumpPtrAllocator &storage);

} // namespace offlink::host
