// Finds the device images in a file of any kind, from any toolchain.
#pragma once

#include "common/format/DeviceImage.h"

#include "llvm/Support/Allocator.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace offlink {

/// A bare image is device code in no container, such as a code object or device bitcode.
enum class FileKind { Archive, Containers, HostElf, HostBitcode, BareImage, Other };

FileKind classifyFile(llvm::StringRef bytes);

struct FoundImage {
  /// For a bare image, only `contents` is set.
  DeviceImage image;
  /// The archive member, section and container that it was in. Each may be empty.
  std::string member, section, container;
};

/// The result points into `file` and `storage`. Errors name the file.
llvm::Expected<std::vector<FoundImage>> findImages(llvm::MemoryBufferRef file,
                                                   llvm::BumpPtrAllocator &storage);

} // namespace offlink
