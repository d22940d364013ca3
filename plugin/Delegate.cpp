// The wrapper runs while clang waits. So whatever goes wrong, clang still has the module, compiles
// it as usual, and gives its own messages with their source locations.
#include "plugin/Delegate.h"
#include "common/MemoryFile.h"
#include "common/abi/Amdgpu.h"
#include "common/abi/CompileStep.h"
#include "common/abi/Maths.h"
#include "plugin/CompilerCommand.h"
#include "plugin/Results.h"
#include "plugin/WholeFile.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <dlfcn.h>

using namespace llvm;

namespace offlink::plugin {
namespace {

/// Clang compiles a smaller module in about the time that it takes to start the wrapper.
constexpr unsigned fewestInstructions = 3000;

/// A configuration that is given twice loads the plugin twice. This marks a pipeline as served.
struct FirstRun : AnalysisInfoMixin<FirstRun> {
  struct Result {};
  static Result run(Module &, ModuleAnalysisManager &) { return {}; }
  // NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables,readability-identifier-naming):
  // LLVM uses only its address.
  static inline AnalysisKey Key;
};

bool write(const Module &module, const MemoryFile &file) {
  std::error_code problem;
  raw_fd_ostream out(file.path(), problem);
  if (problem)
    return false;
  WriteBitcodeToFile(module, out);
  out.flush();
  bool failed = out.has_error();
  out.clear_error();
  return !failed;
}

bool isBeyondBackEnd(const Function &function) {
  return !function.use_empty() && !maths::replacementOf(function.getName()).empty();
}

std::string findWrapper() {
  Dl_info plugin{};
  dladdr(&fewestInstructions, &plugin);
  return (sys::path::parent_path(plugin.dli_fname) + "/clang-linker-wrapper").str();
}

/// Returns why clang must compile the module after all, or "".
std::string runWrapper(Module &module, ModuleAnalysisManager &analyses, ArrayRef<std::string> flags,
                       bool isSmall) {
  MemoryFile input, image, messages;
  if (!write(*foldWholeFileFacts(module, analyses), input))
    return "the module cannot be handed over";
  std::vector<std::string> words = {findWrapper(),
                                    "--offlink-for-compiler=" + module.getSourceFileName(),
                                    ("--triple=" + amdgpu::triple).str(),
                                    "--device-linker=" + input.path(),
                                    "--device-linker=--no-undefined",
                                    "-o",
                                    image.path()};
  append_range(words, flags);
  int status = sys::ExecuteAndWait(words.front(), to_vector_of<StringRef>(words), std::nullopt,
                                   {std::nullopt, messages.path(), std::nullopt});
  // The wrapper has said what is wrong with its flags.
  if (status == 1)
    module.getContext().emitError("offlink cannot compile " + module.getSourceFileName());
  if (status != 0)
    return "the wrapper did not finish it";
  if (isSmall)
    return "it is small";
  if (!repeatWarnings(messages.read(), module))
    return "a warning has no place in the source";
  replaceWithImage(module, image.read());
  return "";
}

} // namespace

bool delegateToWrapper(Module &module, ModuleAnalysisManager &analyses) {
  if (!analyses.registerPass([] { return FirstRun(); }) ||
      module.getNamedGlobal(compile_step::imageName))
    return false;
  std::string userFlags = sys::Process::GetEnv(compile_step::flagsVariable).value_or("");
  bool isSmall = module.getInstructionCount() < fewestInstructions &&
                 none_of(module, isBeyondBackEnd) && !CompilerCommand::asksForSmallFiles();
  // Whoever gives the wrapper flags expects it to run, but they must not decide what the object is.
  if (isSmall && userFlags.empty())
    return false;
  CompilerCommand command = CompilerCommand::read(findWrapper());
  std::string obstacle = command.obstacle.empty()
                             ? runWrapper(module, analyses, command.wrapperFlags, isSmall)
                             : command.obstacle;
  if (!obstacle.empty() && StringRef(userFlags).contains("--wrapper-verbose"))
    errs() << "offlink: clang optimises " + module.getSourceFileName() + " itself, because " +
                  obstacle + "\n";
  return obstacle.empty();
}

} // namespace offlink::plugin
