#include "wrapper/RunCommand.h"

#include "common/Errors.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdlib>
#include <unistd.h>
#include <vector>

using namespace llvm;

namespace offlink {
namespace {

constexpr StringLiteral usage = R"(usage: offlink run [OPTIONS] [--] PROGRAM [ARGUMENTS...]

Runs an OpenMP or HIP program on an interpreter, without a GPU.

  --gpu PROCESSOR    gfx90a, gfx942 or gfx1100 (default: the first that the program is built for)
  --compute-units N  the size of the device, by which runtimes choose their grids (default: 4)
  --sanitize         also report races, missing waits and uses of unwritten memory
  --seed N           vary the order in which waves and work-groups take turns
  --stats            print the kernels launched and their instruction counts on stderr
  --lines N          list the N costliest source lines on stderr; needs a build with -g
  --system-hip       keep the system's HIP runtime, and stand in for HSA alone
)";

/// Those of the stand-ins, with which the linker shares no code. A test runs each.
constexpr StringLiteral processors = "gfx90a, gfx942, gfx1100";

/// An option whose value the stand-ins read from the environment.
struct NumberOption {
  StringLiteral name;
  const char *variable;
  uint64_t least, most;
};

constexpr NumberOption numberOptions[] = {
    {"--compute-units", "OFFLINK_RUN_COMPUTE_UNITS", 1, 1024},
    {"--seed", "OFFLINK_RUN_SEED", 0, UINT64_MAX},
    {"--lines", "OFFLINK_RUN_LINES", 1, UINT32_MAX},
};

struct RunOptions {
  bool help = false;
  bool stats = false;
  bool sanitize = false;
  bool systemHip = false;
  std::vector<std::pair<const char *, std::string>> variables;
  ArrayRef<const char *> command;
};

Error setNumber(const NumberOption &option, StringRef value, RunOptions &options) {
  uint64_t number = 0;
  if (value.getAsInteger(10, number) || number < option.least || number > option.most)
    return failure("'" + option.name + "' needs a number from " + Twine(option.least) + " to " +
                   Twine(option.most) + ", not '" + value + "'");
  options.variables.emplace_back(option.variable, std::to_string(number));
  return Error::success();
}

Error setProcessor(StringRef name, RunOptions &options) {
  if (!is_contained(split(processors, ", "), name))
    return failure("the interpreter cannot imitate '" + name + "'; '--gpu' takes one of " +
                   processors);
  options.variables.emplace_back("OFFLINK_RUN_GPU", name);
  return Error::success();
}

/// Takes the option's value from `rest`, unless an `=` joins it on.
Error parseValueOption(StringRef option, ArrayRef<const char *> &rest, RunOptions &options) {
  StringRef name = option.split('=').first, value = option.split('=').second;
  const NumberOption *number =
      find_if(numberOptions, [&](const NumberOption &known) { return known.name == name; });
  if (number == std::end(numberOptions) && name != "--gpu")
    return failure("unknown option '" + option + "'; see 'offlink run --help'");
  if (name == option) {
    if (rest.empty())
      return failure("'" + name + "' needs a value; see 'offlink run --help'");
    value = rest.front();
    rest = rest.drop_front();
  }
  return name == "--gpu" ? setProcessor(value, options) : setNumber(*number, value, options);
}

Expected<RunOptions> parseOptions(ArrayRef<const char *> arguments) {
  RunOptions options;
  while (!arguments.empty() && StringRef(arguments.front()).starts_with("-")) {
    StringRef option = arguments.front();
    arguments = arguments.drop_front();
    if (option == "--")
      break;
    if (option == "--stats")
      options.stats = true;
    else if (option == "--sanitize")
      options.sanitize = true;
    else if (option == "--system-hip")
      options.systemHip = true;
    else if (option == "--help" || option == "-h")
      options.help = true;
    else if (Error error = parseValueOption(option, arguments, options))
      return error;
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

/// The HIP runtime that a program needs, if it has a DT_RPATH. Unlike a DT_RUNPATH, that is
/// searched before LD_LIBRARY_PATH.
std::optional<std::string> findHipBehindRpath(StringRef program) {
  ErrorOr<std::string> path = sys::findProgramByName(program);
  auto buffer =
      MemoryBuffer::getFile(path ? *path : "", /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!buffer)
    return std::nullopt;
  auto file = expectedToOptional(object::ELF64LEFile::create((*buffer)->getBuffer()));
  auto entries = file ? expectedToOptional(file->dynamicEntries()) : std::nullopt;
  if (!file || !entries ||
      none_of(*entries, [](const auto &entry) { return entry.d_tag == ELF::DT_RPATH; }))
    return std::nullopt;
  for (const auto &section :
       expectedToOptional(file->sections()).value_or(object::ELF64LE::ShdrRange())) {
    if (section.sh_type != ELF::SHT_DYNAMIC)
      continue;
    StringRef names = expectedToOptional(file->getLinkAsStrtab(section)).value_or("");
    for (const auto &entry : *entries)
      if (StringRef name = names.substr(entry.getVal()).split('\0').first;
          entry.d_tag == ELF::DT_NEEDED && name.starts_with("libamdhip64.so."))
        return name.str();
  }
  return std::nullopt;
}

/// Makes sure that the program gets the stand-in for HIP, and not AMD's, which would find no
/// device.
Error overrideRpath(StringRef program, const std::string &standIns) {
  std::optional<std::string> library = findHipBehindRpath(program);
  if (!library || !sys::fs::exists(standIns + "/" + *library))
    return Error::success();
  if (StringRef(standIns).contains(' '))
    return failure("the rpath of '" + program +
                   "' comes before the stand-in runtimes, and LD_PRELOAD cannot name '" + standIns +
                   "', which has a blank; link with -Wl,--enable-new-dtags");
  prepend("LD_PRELOAD", standIns + "/" + *library);
  return Error::success();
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
  if (options.sanitize) {
    setenv("OFFLINK_RUN_SANITIZE", "1", /*replace=*/1);
    // Otherwise libomptarget hands freed memory out again, which then counts as written.
    setenv("LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD", "0", /*replace=*/0);
  }
  for (const auto &[variable, value] : options.variables)
    setenv(variable, value.c_str(), /*replace=*/1);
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
  if (Error error = overrideRpath(options->command.front(), *standIns))
    return error;
  prepareEnvironment(*options, *standIns);
  return becomeProgram(options->command);
}

} // namespace offlink
