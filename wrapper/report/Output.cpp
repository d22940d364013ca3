#include "wrapper/report/Output.h"

#include "host/Workspace.h"

#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

using namespace llvm;

namespace offlink::wrapper {

Error replaceFile(StringRef path, StringRef contents, unsigned permissions) {
  // Renaming would replace a pipe, a device or a link itself.
  if (path == "-" || (sys::fs::exists(path) && !sys::fs::is_regular_file(path)))
    return host::writeFile(path, contents);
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
  std::error_code problem = errorToErrorCode(host::writeFile(partial, contents));
  if (!problem)
    problem = sys::fs::rename(partial, destination);
  return problem ? createFileError(path, problem) : Error::success();
}

} // namespace offlink::wrapper
