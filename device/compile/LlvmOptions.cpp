#include "device/compile/LlvmOptions.h"

#include "common/Errors.h"

#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;

namespace offlink::device {
namespace {

Error parseFlags(ArrayRef<std::string> arguments) {
  std::vector<const char *> words = {"-mllvm"};
  for (const std::string &argument : arguments)
    words.push_back(argument.c_str());
  std::string problem;
  raw_string_ostream out(problem);
  if (!cl::ParseCommandLineOptions(words.size(), words.data(), "", &out))
    return failure(problem.empty() ? "invalid -mllvm flag" : StringRef(problem).rtrim());
  return Error::success();
}

} // namespace

void initializeTargets() {
  static const codegen::RegisterCodeGenFlags flags;
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmParsers();
  InitializeAllAsmPrinters();
  InitializeAllDisassemblers();
}

Error applyLlvmOptions(ArrayRef<std::string> arguments, ArrayRef<std::string> plugins) {
  std::string problem;
  for (const std::string &plugin : plugins)
    if (sys::DynamicLibrary::LoadLibraryPermanently(plugin.c_str(), &problem))
      return failure("cannot load the pass plugin " + problem);
  return parseFlags(arguments);
}

std::vector<std::string> pluginsOf(ArrayRef<ImageRequest> requests) {
  std::vector<std::string> plugins;
  for (const ImageRequest &request : requests)
    append_range(plugins, request.compile.passPlugins);
  return plugins;
}

bool llvmPrintsItself(ArrayRef<ImageRequest> requests) {
  for (const ImageRequest &request : requests)
    for (StringRef argument : request.compile.llvmArguments)
      for (StringRef start :
           {"print", "debug", "time-passes", "stats", "opt-bisect", "dot-", "view-"})
        if (argument.starts_with("-") && argument.ltrim('-').starts_with(start))
          return true;
  return false;
}

} // namespace offlink::device
