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

/// The one way in which offlink writes a file. A regular file appears whole or not at all, behind
/// any symbolic link, and keeps its mode; `permissions` are for a new one. A device, a pipe, an
/// open descriptor such as /dev/stdout, and "-" for standard output are written to as they are.
llvm::Error writeFile(const llvm::Twine &path, llvm::ArrayRef<llvm::StringRef> parts,
                      unsigned permissions = 0666);

inline llvm::Error writeFile(const llvm::Twine &path, llvm::StringRef contents,
                             unsigned permissions = 0666) {
  return writeFile(path, llvm::ArrayRef(contents), permissions);
}

/// The file that writeFile would replace or create, without symbolic links. Empty for a stream.
llvm::Expected<std::string> destinationOf(llvm::StringRef path);

/// Whether the name is that of a file which writeFile has yet to finish, or was killed at.
bool isPartialFile(llvm::StringRef name);

} // namespace offlink
