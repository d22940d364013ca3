// The device images of one file, each with its target and its kernels.
#pragma once

#include "common/abi/TargetId.h"
#include "common/format/FindImages.h"
#include "common/format/ImageDescription.h"

#include "llvm/Support/MemoryBuffer.h"

#include <set>

namespace offlink::wrapper {

/// Each of `architectures` is a processor, a target ID or a CPU, as the user wrote it.
bool runsOnAny(const TargetId &target, llvm::ArrayRef<llvm::StringRef> architectures);
/// The error for a file or folder that has code for `targets`, but none of `architectures`.
llvm::Error lacksArchitectures(llvm::StringRef path, const std::set<std::string> &targets,
                               llvm::ArrayRef<llvm::StringRef> architectures);

struct ListedImage {
  FoundImage found;
  /// The target that the container states; for a bare image, the image's own.
  TargetId target;
  ImageDescription description;
};

struct Inventory {
  std::string path;
  std::vector<ListedImage> images;
  std::unique_ptr<llvm::MemoryBuffer> file;
  llvm::BumpPtrAllocator storage;

  /// "FILE" or "FILE(MEMBER)".
  std::string originOf(const FoundImage &image) const;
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

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> openInput(llvm::StringRef path);
llvm::Expected<Inventory> takeInventory(llvm::StringRef path,
                                        std::unique_ptr<llvm::MemoryBuffer> file);
/// Both of those.
llvm::Expected<Inventory> readInventory(llvm::StringRef path);
/// Also selects `architectures`, and fails for a file without device code.
llvm::Expected<Inventory> readImages(llvm::StringRef path,
                                     llvm::ArrayRef<llvm::StringRef> architectures);
llvm::Expected<ListedImage> listImage(FoundImage found);

} // namespace offlink::wrapper
