// Reads a number from a header that may be cut short.
#pragma once

#include "common/LlvmRelease.h"

namespace offlink {

/// `size` is 1, 2, 3, 4 or 8 bytes. Returns 0 for a number that is not wholly within `bytes`.
inline uint64_t readLittleEndian(llvm::StringRef bytes, uint64_t offset, unsigned size) {
  llvm::DataExtractor reader = release::littleEndianReader(bytes);
  return size == 3 ? reader.getU24(&offset) : reader.getUnsigned(&offset, size);
}

} // namespace offlink
