// Reads and writes whole files, with errors that name them.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace offlink {

/// Copies the file into memory, so it may be truncated or removed while its contents are in use.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readFile(const llvm::Twine &path);

/// Writes the parts one after another. A write that fails leaves no file.
llvm::Error writeFile(const llvm::Twine &path, llvm::ArrayRef<llvm::StringRef> parts);

inline llvm::Error writeFile(const llvm::Twine &path, llvm::StringRef contents) {
  return writeFile(path, llvm::ArrayRef(contents));
}

} // namespace offlink
