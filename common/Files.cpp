#include "common/Files.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

using namespace llvm;

namespace offlink {

Expected<std::unique_ptr<MemoryBuffer>> readFile(const Twine &path) {
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/true,
                                    /*IsVolatile=*/true);
  if (!file)
    return createFileError(path, file.getError());
  return std::move(*file);
}

Expected<std::unique_ptr<MemoryBuffer>> mapFile(const Twine &path) {
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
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

Error replaceFile(StringRef path, StringRef contents, unsigned permissions) {
  // Renaming would replace a pipe, a device or a link itself.
  if (path == "-" || (sys::fs::exists(path) && !sys::fs::is_regular_file(path)))
    return writeFile(path, contents);
  SmallString<256> destination;
  if (sys::fs::real_path(path, destination))
    destination = path;

  // TempFile would take a "%" in the folder's name for a place to put a random digit.
  std::string partial = (destination + ".partial" + Twine(sys::Process::getProcessId())).str();
  int descriptor = -1;
  if (std::error_code problem = sys::fs::openFileForWrite(
          partial, descriptor, sys::fs::CD_CreateNew, sys::fs::OF_None, permissions))
    return createFileError(path, problem);
  FileRemover remover(partial);
  sys::RemoveFileOnSignal(partial);
  std::ignore = sys::fs::closeFile(descriptor);
  std::error_code problem = errorToErrorCode(writeFile(partial, contents));
  if (!problem)
    problem = sys::fs::rename(partial, destination);
  return problem ? createFileError(path, problem) : Error::success();
}

} // namespace offlink
