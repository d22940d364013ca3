// Makes a copy of a file without some of its device images.
#pragma once

#include "host/DeviceImage.h"

#include "llvm/Support/MemoryBufferRef.h"

namespace offlink::host {

struct Pruned {
  std::string contents;
  /// Bytes that are now zeros but still take room, as code holds the addresses of what follows.
  uint64_t blankedBytes = 0;
};

/// `keeps` is asked about each image that findImages finds, in the same order.
llvm::Expected<Pruned> pruneImages(llvm::MemoryBufferRef file, llvm::function_ref<bool()> keeps);

} // namespace offlink::host
