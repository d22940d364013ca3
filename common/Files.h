// Reads and writes whole files, with errors that name them.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace offlink {

/// Copies the file into memory, so it may be truncated or removed while its contents are in use.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readFile(const llvm::Twine &path);

/// May map the file instead of copying it, so the file must not change while the buffer is in use.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> mapFile(const llvm::Twine &path);

/// Writes the parts one after another. A write that fails leaves no file.
llvm::Error writeFile(const llvm::Twine &path, llvm::ArrayRef<llvm::StringRef> parts);

inline llvm::Error writeFile(const llvm::Twine &path, llvm::StringRef contents) {
  return writeFile(path, llvm::ArrayRef(contents));
}

/// Puts a complete file at `path`, or leaves what was there. "-" is standard output.
llvm::Error replaceFile(llvm::StringRef path, llvm::StringRef contents,
                        unsigned permissions = 0666);

} // namespace offlink
