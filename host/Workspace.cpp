#include "host/Workspace.h"

#include "common/Errors.h"
#include "common/Files.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Support/raw_ostream.h"

#include <unistd.h>

using namespace llvm;

namespace offlink::host {
namespace {

/// CMake learns the compiler's folders from the linker's line in `clang -v`. libtool takes start
/// files from each line that has "-L" in it, and clang has printed one already. So with
/// `hidesFolders` that flag is quoted such that only a shell, or CMake, reads it.
void printCommand(StringRef program, ArrayRef<std::string> arguments, bool hidesFolders) {
  std::string line;
  raw_string_ostream stream(line);
  stream << ' ';
  sys::printArg(stream, program, true);
  for (const std::string &argument : arguments) {
    stream << ' ';
    StringRef rest = argument;
    if (hidesFolders && rest.consume_front("-L"))
      stream << "-'L'";
    sys::printArg(stream, rest, false);
  }
  errs() << line << '\n';
}

} // namespace

Workspace::~Workspace() {
  for (const std::string &path : temporaries) {
    std::ignore = sys::fs::remove(path);
    sys::DontRemoveFileOnSignal(path);
  }
}

Expected<std::string> Workspace::temporaryPath(const Twine &name) {
  SmallString<128> folder, path;
  sys::path::system_temp_directory(true, folder);
  // `name` is added afterwards, as createUniquePath would replace any "%" in it.
  sys::fs::createUniquePath("offlink-%%%%%%%%%%%%%%%%-", path, false);
  sys::path::append(folder, path + name);
  sys::RemoveFileOnSignal(folder);
  int descriptor = -1;
  if (std::error_code error =
          sys::fs::openFileForWrite(folder, descriptor, sys::fs::CD_CreateNew, sys::fs::OF_None,
                                    sys::fs::owner_read | sys::fs::owner_write))
    return failure("cannot create the temporary file " + folder + ": " + error.message());
  ::close(descriptor);
  return temporaries.emplace_back(folder);
}

Expected<std::string> Workspace::write(const Twine &name, ArrayRef<StringRef> parts) {
  Expected<std::string> path =
      keepsFiles() ? (*options.savePrefix + "." + name).str() : temporaryPath(name);
  if (path && keepsFiles())
    if (Error error = ledger.checkOutput(*path, "an intermediate file"))
      return error;
  if (path)
    if (Error error = writeFile(*path, parts))
      return error;
  return path;
}

Error Workspace::save(const Twine &name, StringRef contents) {
  return keepsFiles() ? write(name, contents).takeError() : Error::success();
}

Expected<std::string> Workspace::findTool(StringRef program) const {
  SmallVector<StringRef> preferred(options.toolFolders.begin(), options.toolFolders.end());
  for (ArrayRef<StringRef> folders : {ArrayRef(preferred), ArrayRef<StringRef>()})
    if (ErrorOr<std::string> path = sys::findProgramByName(program, folders))
      return *path;
  return failure("cannot find " + program + " in " + join(preferred, ", ") + " or PATH");
}

Expected<int> Workspace::execute(StringRef program, ArrayRef<std::string> arguments,
                                 std::optional<ArrayRef<StringRef>> environment,
                                 ArrayRef<std::optional<StringRef>> redirects) {
  TimeTraceScope scope("Run", program);
  Expected<std::string> path = findTool(program);
  if (!path)
    return path.takeError();
  if (options.verbose || options.dryRun)
    printCommand(*path, arguments, !options.dryRun);
  if (options.dryRun)
    return 0;

  std::vector<StringRef> command = {*path};
  append_range(command, arguments);
  std::string responseFile;
  if (!sys::commandLineFitsWithinSystemLimits(*path, command)) {
    if (Error error =
            write("arguments.rsp", {formatResponseFile(arguments)}).moveInto(responseFile))
      return error;
    responseFile.insert(0, "@");
    command = {*path, responseFile};
  }
  std::string problem;
  int status = sys::ExecuteAndWait(*path, command, environment, redirects, 0, 0, &problem);
  if (status < 0)
    return failure("'" + *path + "' failed: " + problem);
  return status;
}

Error Workspace::run(StringRef program, ArrayRef<std::string> arguments) {
  Expected<int> status = execute(program, arguments, std::nullopt, {});
  if (status && *status != 0)
    return failure("'" + sys::path::filename(program) + "' failed with exit status " +
                   Twine(*status));
  return status.takeError();
}

Expected<Transcript> Workspace::capture(StringRef program, ArrayRef<std::string> arguments) {
  std::vector<StringRef> environment = {"LC_ALL=C"};
  for (char **variable = environ; *variable; ++variable)
    if (!StringRef(*variable).starts_with("LC_ALL="))
      environment.emplace_back(*variable);
  std::string outputPath, errorPath;
  if (Error error = temporaryPath("stdout").moveInto(outputPath))
    return error;
  if (Error error = temporaryPath("stderr").moveInto(errorPath))
    return error;
  Expected<int> status = execute(program, arguments, environment, {"", outputPath, errorPath});
  if (!status)
    return status.takeError();
  std::unique_ptr<MemoryBuffer> output, errors;
  if (Error error =
          joinErrors(readFile(outputPath).moveInto(output), readFile(errorPath).moveInto(errors)))
    return error;
  return Transcript{*status == 0, output->getBuffer().str(), errors->getBuffer().str()};
}

std::string formatResponseFile(ArrayRef<std::string> arguments) {
  std::string text;
  for (const std::string &argument : arguments) {
    text += '"';
    for (char c : argument) {
      if (c == '"' || c == '\\')
        text += '\\';
      text += c;
    }
    text += "\"\n";
  }
  return text;
}

} // namespace offlink::host
