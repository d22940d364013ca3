#include "common/Files.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace offlink {

Expected<std::unique_ptr<MemoryBuffer>> readFile(const Twine &path) {
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/true,
                                    /*IsVolatile=*/true);
  if (!file)
    return createFileError(path, file.getError());
  return std::move(*file);
}

Error writeFile(const Twine &path, ArrayRef<StringRef> parts) {
  std::error_code problem;
  raw_fd_ostream out(path.str(), problem);
  if (problem)
    return createFileError(path, problem);
  for (StringRef part : parts)
    out << part;
  out.flush();
  problem = out.error();
  if (!problem)
    return Error::success();
  out.clear_error();
  if (sys::fs::is_regular_file(path))
    std::ignore = sys::fs::remove(path);
  return createFileError(path, problem);
}

} // namespace offlink
