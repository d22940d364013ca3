// clang-linker-wrapper: the program that clang runs in place of the linker.
#include "common/Errors.h"
#include "common/abi/CompileStep.h"
#include "host/output/HostLink.h"
#include "wrapper/CompileStep.h"
#include "wrapper/Link.h"
#include "wrapper/OldDriver.h"
#include "wrapper/Process.h"
#include "wrapper/Version.h"

#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/PrettyStackTrace.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;
using namespace offlink;
using namespace offlink::wrapper;

namespace {

Error askHostLinker(const Options &options, std::vector<std::string> question = {}) {
  outs().flush();
  FileLedger noFiles;
  host::Workspace workspace(options.workspace, noFiles);
  return host::runHostLink(options.linkerPath, options.line, {.options = std::move(question)},
                           workspace);
}

Error linkAndTrace(const Options &options, Console &console) {
  if (options.timeTraceFile.empty())
    return link(options, console, nullptr);

  timeTraceProfilerInitialize(options.timeTraceGranularity, "offlink");
  device::WorkerTraces traces{options.timeTraceGranularity};
  return link(options, console, &traces);
}

Error runJob(const Options &options) {
  using Kind = host::LinkArgument::Kind;
  if (!options.line.has(Kind::File))
    return failure("--offlink-run-job needs the job's bitcode file");
  return device::runJob(options.jobIndexFile, options.line.last(Kind::File),
                        options.line.has(Kind::Output) ? std::optional(options.line.output())
                                                       : std::nullopt);
}

Error run(ArrayRef<const char *> arguments, Console &console) {
  Expected<Options> options = parseOptions(arguments);
  if (!options)
    return options.takeError();
  switch (options->action) {
  case Options::Action::ShowHelp:
  case Options::Action::ShowHiddenHelp:
    printHelp(options->action == Options::Action::ShowHiddenHelp);
    return options->linkerPath.empty() ? Error::success() : askHostLinker(*options, {"--help"});
  case Options::Action::ShowVersion:
    outs() << versionLine;
    return Error::success();
  case Options::Action::AskHostLinker:
    return askHostLinker(*options);
  case Options::Action::RunJob:
    return runJob(*options);
  default:
    return linkAndTrace(*options, console);
  }
}

} // namespace

int main(int argc, char **argv) {
  InitLLVM llvm(argc, argv);
  prepareProcess();
  endWithClang();
  setBugReportMsg("offlink crashed. Link again with -Wl,--offlink-reproduce=FILE.tar, and attach "
                  "that file to a bug report.\n");
  device::initializeTargets();
  Console console;
  ArrayRef<const char *> arguments(argv + 1, argv + argc);
  auto runWrapper = [&](ArrayRef<const char *> words) { return run(words, console); };
  if (Error error = sys::path::filename(argv[0]) == "lld" ? runAsLld(arguments, runWrapper)
                                                          : runWrapper(arguments)) {
    if (error.isA<Declined>()) {
      consumeError(std::move(error));
      return compile_step::declinedStatus;
    }
    console.report(std::move(error));
    return 1;
  }
  return 0;
}
