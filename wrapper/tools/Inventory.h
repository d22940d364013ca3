// The device images of one file, each with its target and its kernels.
#pragma once

#include "common/abi/TargetId.h"
#include "common/format/ImageDescription.h"
#include "host/package/FindImages.h"

#include "llvm/Support/MemoryBuffer.h"

namespace offlink::wrapper {

struct ListedImage {
  host::FoundImage found;
  /// As its carrier states it or, without one, the image itself.
  TargetId target;
  ImageDescription description;

  /// The user names a processor, a target ID or a CPU.
  bool runsOnAny(llvm::ArrayRef<llvm::StringRef> architectures) const;
};

struct Inventory {
  std::string path;
  std::vector<ListedImage> images;
  std::unique_ptr<llvm::MemoryBuffer> file;
  llvm::BumpPtrAllocator storage;

  /// The error for a file that has code for none of `architectures`.
  llvm::Error lacks(llvm::ArrayRef<llvm::StringRef> architectures) const;
  /// Fails if writing `output` would change the file.
  llvm::Error checkOutput(llvm::StringRef output) const;
  /// Fails unless the file has device code.
  llvm::Error requireImages() const;
  /// Drops the images that run on none of `architectures`, unless that is empty. Fails if none is
  /// left.
  llvm::Error select(llvm::ArrayRef<llvm::StringRef> architectures);
};

llvm::Expected<Inventory> readInventory(llvm::StringRef path);
/// Also selects `architectures`, and fails for a file without device code.
llvm::Expected<Inventory> readImages(llvm::StringRef path,
                                     llvm::ArrayRef<llvm::StringRef> architectures);
llvm::Expected<ListedImage> listImage(host::FoundImage found);

} // namespace offlink::wrapper
