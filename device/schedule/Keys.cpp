#include "device/schedule/Keys.h"

#include "common/Files.h"
#include "device/support/Serial.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace offlink::device {

std::vector<std::string> namedFiles(const CompileOptions &options) {
  std::vector<std::string> files = options.passPlugins;
  for (StringRef argument : options.llvmArguments)
    files.emplace_back(argument.starts_with("-") ? argument.split('=').second : argument);
  erase_if(files, [](StringRef path) { return !sys::fs::is_regular_file(path); });
  return files;
}

Digest digestSettings(const Settings &settings, FileLedger &files) {
  std::string text = serialize(settings);
  for (StringRef path : namedFiles(settings.options)) {
    files.watch(path);
    if (auto file = expectedToOptional(readFile(path)))
      text += digestOf((*file)->getBuffer());
  }
  return digestOf(text);
}

Digest keyOfJob(const Digest &settings, const Directives &directives,
                const std::vector<Interface> &callees, const std::vector<Digest> &pieces) {
  return digestOf(serialize(settings, directives, callees, pieces));
}

} // namespace offlink::device
