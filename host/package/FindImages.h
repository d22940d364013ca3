// Finds the device images in a file of any kind, from any toolchain.
#pragma once

#include "host/DeviceImage.h"

#include "llvm/Support/Allocator.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace offlink::host {

enum class FileKind { Archive, Carriers, HostElf, HostBitcode, BareImage, Other };

FileKind classifyFile(llvm::StringRef bytes);

struct FoundImage {
  /// A bare image has only contents.
  DeviceImage image;
  /// The archive member, section and carrier that it was in. Each may be empty.
  std::string member, section, carrier;
};

/// The result points into `file` and `storage`. Errors name the file.
llvm::Expected<std::vector<FoundImage>> findImages(llvm::MemoryBufferRef file,
                                                   llvm::BumpPtrAllocator &storage);

struct ImageSection {
  llvm::StringRef name, contents;
  /// Part of the running program, whose code holds offsets into it.
  bool isLoaded;
  /// Where in the file its size is stated.
  size_t sizeField;
  /// Set if the section is one entry of a bundle, as the old HIP driver writes them.
  std::optional<DeviceImage> entry;
};

/// The sections of a host ELF file that hold device code.
llvm::Expected<std::vector<ImageSection>> findImageSections(llvm::StringRef bytes);

/// The files that a thin archive names; none for any other file.
std::vector<std::string> thinMemberPaths(llvm::MemoryBufferRef file);

} // namespace offlink::host
