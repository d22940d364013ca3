// Makes a copy of a file without some of its device images.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace offlink::wrapper {

struct Pruned {
  std::string contents;
  /// Bytes that became zeros but still take room, in a linked file.
  uint64_t blankedBytes = 0;
};

/// `keeps` is asked about each image that findImages finds, in the same order.
llvm::Expected<Pruned> pruneImages(llvm::MemoryBufferRef file, llvm::function_ref<bool()> keeps);

} // namespace offlink::wrapper
