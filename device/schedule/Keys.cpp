#include "device/schedule/Keys.h"

#include "common/Files.h"
#include "device/support/Serial.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace offlink::device {

std::vector<std::string> filesNamedBy(ArrayRef<std::string> flags) {
  std::vector<std::string> files;
  for (StringRef flag : flags) {
    StringRef value = flag.starts_with("-") ? flag.split('=').second : flag;
    files.emplace_back(value);
    if (value.contains(','))
      for (StringRef item : split(value, ','))
        files.emplace_back(item);
  }
  erase_if(files, [](StringRef path) { return !sys::fs::is_regular_file(path); });
  return files;
}

std::vector<std::string> namedFiles(const CompileOptions &options) {
  std::vector<std::string> files = filesNamedBy(options.passPlugins);
  append_range(files, filesNamedBy(options.llvmArguments));
  return files;
}

std::string digestFiles(ArrayRef<std::string> paths) {
  std::string digests;
  for (StringRef path : paths)
    if (auto file = expectedToOptional(readFile(path)))
      digests += digestOf((*file)->getBuffer());
  return digests;
}

Digest digestSettings(const Settings &settings, FileLedger &files) {
  std::vector<std::string> paths = namedFiles(settings.options);
  for (StringRef path : paths)
    files.watch(path);
  return digestOf(serialize(settings) + digestFiles(paths));
}

Digest keyOfJob(const Digest &settings, const Directives &directives,
                const std::vector<Interface> &callees, const std::vector<Digest> &pieces) {
  return digestOf(serialize(settings, directives, callees, pieces));
}

} // namespace offlink::device
