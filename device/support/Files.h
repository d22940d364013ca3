// Reads and writes whole files, with errors that name them.
#pragma once

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

namespace offlink::device {

inline llvm::Error writeFile(const llvm::Twine &path, llvm::StringRef contents) {
  std::error_code problem;
  llvm::raw_fd_ostream out(path.str(), problem);
  if (!problem) {
    out << contents;
    out.close();
    problem = out.error();
    out.clear_error();
  }
  return problem ? llvm::createFileError(path, problem) : llvm::Error::success();
}

/// Never maps the file, which may be truncated or removed while its contents are in use.
inline llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readFile(const llvm::Twine &path) {
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/true,
                                          /*IsVolatile=*/true);
  if (!file)
    return llvm::createFileError(path, file.getError());
  return std::move(*file);
}

} // namespace offlink::device
