// The wrapper runs while clang waits. So whatever goes wrong, clang still has the module, compiles
// it as usual, and gives its own messages with their source locations.
#include "plugin/Delegate.h"
#include "common/abi/Amdgpu.h"
#include "common/abi/CompileStep.h"
#include "common/abi/Maths.h"
#include "plugin/CompilerCommand.h"
#include "plugin/Results.h"
#include "plugin/WholeFile.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace offlink::plugin {
namespace {

/// Clang compiles a smaller module in about the time that it takes to start the wrapper.
constexpr unsigned fewestInstructions = 3000;

/// A file in memory that the wrapper inherits. Nothing is left behind, however clang ends.
class SharedFile {
public:
  SharedFile() = default;
  SharedFile(const SharedFile &) = delete;
  SharedFile &operator=(const SharedFile &) = delete;
  ~SharedFile() { close(descriptor); }

  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor); }

  bool write(const Module &module) const {
    raw_fd_ostream out(descriptor, /*shouldClose=*/false);
    WriteBitcodeToFile(module, out);
    out.flush();
    bool failed = out.has_error();
    out.clear_error();
    return descriptor >= 0 && !failed;
  }

  std::string read() const {
    auto contents = MemoryBuffer::getFile(path());
    return contents ? (*contents)->getBuffer().str() : "";
  }

private:
  int descriptor = memfd_create("offlink", 0);
};

bool isBeyondBackEnd(const Function &function) {
  return !function.use_empty() && !maths::replacementOf(function.getName()).empty();
}

std::string findWrapper() {
  Dl_info plugin{};
  dladdr(&fewestInstructions, &plugin);
  return (sys::path::parent_path(plugin.dli_fname) + "/clang-linker-wrapper").str();
}

/// Returns why clang must compile the module after all, or "".
std::string runWrapper(Module &module, ModuleAnalysisManager &analyses,
                       ArrayRef<std::string> flags) {
  SharedFile input, image, messages;
  if (!input.write(*foldWholeFileFacts(module, analyses)))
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

} // namespace

bool delegateToWrapper(Module &module, ModuleAnalysisManager &analyses) {
  std::string userFlags = sys::Process::GetEnv(compile_step::flagsVariable).value_or("");
  // Whoever gives the wrapper flags expects it to run.
  if (userFlags.empty() && module.getInstructionCount() < fewestInstructions &&
      none_of(module, isBeyondBackEnd))
    return false;
  CompilerCommand command = CompilerCommand::read();
  std::string obstacle = command.obstacle.empty()
                             ? runWrapper(module, analyses, command.wrapperFlags)
                             : command.obstacle;
  if (!obstacle.empty() && StringRef(userFlags).contains("--wrapper-verbose"))
    errs() << "offlink: clang optimises " + module.getSourceFileName() + " itself, because " +
                  obstacle + "\n";
  return obstacle.empty();
}

} // namespace offlink::plugin
