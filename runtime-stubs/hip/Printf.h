#ifndef OFFLINK_RUNTIME_STUBS_HIP_PRINTF_H
#define OFFLINK_RUNTIME_STUBS_HIP_PRINTF_H

#include "llvm/ADT/StringRef.h"

namespace offlink::stubs {

/// What a device printf sends: 64-bit words, and strings padded to whole words.
class PrintfData {
public:
  explicit PrintfData(llvm::StringRef bytes) : bytes(bytes) {}

  /// Past the end come zeros and empty strings.
  uint64_t takeWord();
  llvm::StringRef takeString();

  /// Prints with the rest of the data as arguments, and gives the number of characters.
  size_t print(llvm::StringRef format, bool toStandardError);

private:
  std::string convert(std::string specification, char conversion, llvm::StringRef length);

  llvm::StringRef bytes;
};

} // namespace offlink::stubs

#endif
