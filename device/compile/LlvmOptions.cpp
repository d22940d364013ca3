#include "device/compile/LlvmOptions.h"

#include "common/Errors.h"
#include "common/Files.h"
#include "device/support/Serial.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace offlink::device {

Error applyLlvmOptions(ArrayRef<std::string> arguments, ArrayRef<std::string> plugins) {
  std::string problem;
  for (const std::string &plugin : plugins)
    if (sys::DynamicLibrary::LoadLibraryPermanently(plugin.c_str(), &problem))
      return failure("cannot load the pass plugin " + problem);
  if (arguments.empty())
    return Error::success();
  std::vector<const char *> words = {"-mllvm"};
  for (const std::string &argument : arguments)
    words.push_back(argument.c_str());
  raw_string_ostream out(problem);
  if (!cl::ParseCommandLineOptions(words.size(), words.data(), "", &out))
    return failure(problem.empty() ? "invalid -mllvm flag" : StringRef(problem).rtrim());
  return Error::success();
}

std::vector<std::string> namedFiles(const CompileOptions &options) {
  std::vector<std::string> files = options.passPlugins;
  for (StringRef argument : options.llvmArguments)
    files.emplace_back(argument.starts_with("-") ? argument.split('=').second : argument);
  erase_if(files, [](StringRef path) { return !sys::fs::is_regular_file(path); });
  return files;
}

Digest digestSettings(const Settings &settings) {
  std::string text = serialize(settings);
  for (StringRef path : namedFiles(settings.options))
    if (auto file = expectedToStdOptional(readFile(path)))
      text += digestOf((*file)->getBuffer());
  return digestOf(text);
}

} // namespace offlink::device
