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
#include "plugin/Worth.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <dlfcn.h>

using namespace llvm;

namespace offlink::plugin {
namespace {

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
  dladdr(reinterpret_cast<void *>(findWrapper), &plugin);
  return (sys::path::parent_path(plugin.dli_fname) + "/clang-linker-wrapper").str();
}

/// Returns why clang must compile the module after all, or "".
std::string runWrapper(Module &module, ModuleAnalysisManager &analyses,
                       ArrayRef<std::string> flags) {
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
  if (!repeatWarnings(messages.read(), module))
    return "a warning has no place in the source";
  replaceWithImage(module, image.read());
  return "";
}

std::string tryWrapper(Module &module, ModuleAnalysisManager &analyses) {
  if (std::string obstacle = CompilerCommand::ownObstacle(); !obstacle.empty())
    return obstacle;
  if (none_of(module, isBeyondBackEnd) && !CompilerCommand::asksForSmallFiles() &&
      !isWorthSlicing(module, analyses))
    return "it is small";
  CompilerCommand command = CompilerCommand::read(findWrapper());
  return command.obstacle.empty() ? runWrapper(module, analyses, command.wrapperFlags)
                                  : command.obstacle;
}

} // namespace

bool delegateToWrapper(Module &module, ModuleAnalysisManager &analyses) {
  if (!analyses.registerPass([] { return FirstRun(); }) ||
      module.getNamedGlobal(compile_step::imageName))
    return false;
  std::string obstacle = tryWrapper(module, analyses);
  std::string userFlags = sys::Process::GetEnv(compile_step::flagsVariable).value_or("");
  if (!obstacle.empty() && StringRef(userFlags).contains("--wrapper-verbose"))
    errs() << "offlink: clang optimises " + module.getSourceFileName() + " itself, because " +
                  obstacle + "\n";
  return obstacle.empty();
}

} // namespace offlink::plugin
