#include "wrapper/RunCommand.h"

#include "common/Errors.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdlib>
#include <unistd.h>
#include <vector>

using namespace llvm;

namespace offlink {
namespace {

constexpr StringLiteral usage = R"(usage: offlink run [OPTIONS] [--] PROGRAM [ARGUMENTS...]

Runs an OpenMP or HIP program built for gfx90a on an interpreter, without a GPU.

  --stats       print the kernels launched and their instruction counts on stderr
  --system-hip  keep the system's HIP runtime, and stand in for HSA alone
)";

struct RunOptions {
  bool help = false;
  bool stats = false;
  bool systemHip = false;
  ArrayRef<const char *> command;
};

Expected<RunOptions> parseOptions(ArrayRef<const char *> arguments) {
  RunOptions options;
  while (!arguments.empty() && StringRef(arguments.front()).starts_with("-")) {
    StringRef option = arguments.front();
    arguments = arguments.drop_front();
    if (option == "--")
      break;
    if (option == "--stats")
      options.stats = true;
    else if (option == "--system-hip")
      options.systemHip = true;
    else if (option == "--help" || option == "-h")
      options.help = true;
    else
      return failure("unknown option '" + option + "'; see 'offlink run --help'");
  }
  if (arguments.empty() && !options.help)
    return failure("no program to run; see 'offlink run --help'");
  options.command = arguments;
  return options;
}

/// The folder that holds the stand-ins, in the installation that this executable is part of.
Expected<std::string> findStandIns(const RunOptions &options) {
  std::string self = sys::fs::getMainExecutable("offlink", reinterpret_cast<void *>(&runCommand));
  SmallString<256> folder = sys::path::parent_path(sys::path::parent_path(self));
  sys::path::append(folder, "lib", "offlink");
  if (options.systemHip)
    sys::path::append(folder, "hsa-only");
  if (!sys::fs::exists(folder + "/libhsa-runtime64.so"))
    return failure("the stand-in runtimes are missing from '" + folder + "'");
  if (folder.find_first_of(":;") != StringRef::npos)
    return failure("LD_LIBRARY_PATH cannot name '" + folder +
                   "', where the stand-in runtimes are: it has a ':' or ';'");
  return std::string(folder);
}

void prepend(const char *variable, std::string list) {
  if (const char *inherited = std::getenv(variable); inherited && *inherited)
    list.append(":").append(inherited);
  setenv(variable, list.c_str(), /*replace=*/1);
}

void prepareEnvironment(const RunOptions &options, const std::string &standIns) {
  prepend("LD_LIBRARY_PATH", standIns);
  // A HIP runtime's rpath may lead to the real HSA.
  if (options.systemHip)
    prepend("LD_PRELOAD", "libhsa-runtime64.so.1");
  // Otherwise a region whose image does not load runs on the host, and gets the right answer.
  setenv("OMP_TARGET_OFFLOAD", "mandatory", /*replace=*/1);
  if (options.stats)
    setenv("OFFLINK_RUN_STATS", "1", /*replace=*/1);
}

/// Without a process in between, streams, signals and the exit status need no forwarding.
Error becomeProgram(ArrayRef<const char *> command) {
  std::vector<const char *> terminated = command.vec();
  terminated.push_back(nullptr);
  execvp(command.front(), const_cast<char *const *>(terminated.data()));
  std::string cause = errnoAsErrorCode().message();
  return failure(Twine("cannot run '") + command.front() + "': " + cause);
}

} // namespace

Error runCommand(ArrayRef<const char *> arguments) {
  Expected<RunOptions> options = parseOptions(arguments);
  if (!options)
    return options.takeError();
  if (options->help) {
    outs() << usage;
    return Error::success();
  }
  Expected<std::string> standIns = findStandIns(*options);
  if (!standIns)
    return standIns.takeError();
  prepareEnvironment(*options, *standIns);
  return becomeProgram(options->command);
}

} // namespace offlink
