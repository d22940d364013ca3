// offlink: the tools that go with the linker wrapper, as sub-commands.
#include "common/Errors.h"
#include "wrapper/CacheCommand.h"
#include "wrapper/Console.h"
#include "wrapper/Process.h"
#include "wrapper/RunCommand.h"
#include "wrapper/Version.h"
#include "wrapper/tools/Commands.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/InitLLVM.h"

using namespace llvm;
using namespace offlink;
using namespace offlink::wrapper;

namespace {

struct Command {
  StringLiteral name;
  StringLiteral summary;
  /// Receives the arguments that follow the name.
  Error (*run)(ArrayRef<const char *>);
};

Error helpCommand(ArrayRef<const char *> arguments);

Error versionCommand(ArrayRef<const char *>) {
  outs() << versionLine;
  return Error::success();
}

constexpr Command commands[] = {
    {"run", "Run a program on an interpreter, without a GPU", runCommand},
    {"inspect", "List the targets, kernels and resources in a file or build", inspectCommand},
    {"extract", "Write the device images in a file out", extractCommand},
    {"pack", "Make a bundle or offload binary from code objects", packCommand},
    {"prune", "Copy a file without the code for other architectures", pruneCommand},
    {"diff", "Compare two builds kernel by kernel", diffCommand},
    {"report", "Write one web page on the kernels of a build", reportCommand},
    {"verify", "Check that each kernel has what its code needs", verifyCommand},
    {"cache", "Show, limit or clear the cache of compiled kernels", cacheCommand},
    {"workarounds", "List the faults of LLVM's that offlink works around", workaroundsCommand},
    {"help", "Show this list", helpCommand},
    {"version", "Show the version, and the LLVM release that it serves", versionCommand},
};

Error helpCommand(ArrayRef<const char *>) {
  outs() << "usage: offlink COMMAND [ARGUMENT...]\n\n";
  for (const Command &command : commands)
    outs() << "  " << left_justify(command.name, 13) << command.summary << '\n';
  outs() << "\nTo link with offlink, give clang -B<prefix>/libexec/offlink.\n";
  return Error::success();
}

Error run(ArrayRef<const char *> arguments) {
  if (arguments.empty())
    return failure("no command given; see 'offlink help'");
  StringRef name = arguments.front();
  if (name == "-h" || name == "--help" || name == "--version")
    name = name == "--version" ? "version" : "help";
  for (const Command &command : commands)
    if (command.name == name)
      return command.run(arguments.drop_front());
  return failure("unknown command '" + name + "'; see 'offlink help'");
}

} // namespace

int main(int argc, char **argv) {
  InitLLVM llvm(argc, argv);
  prepareProcess();
  if (Error error = run(ArrayRef<const char *>(argv + 1, argv + argc))) {
    Console().report(std::move(error));
    return 1;
  }
  return 0;
}
