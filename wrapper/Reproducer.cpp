// As in lld's reproducers, each file keeps its absolute path below one folder, and response.txt
// holds the arguments with their paths made relative to it.
#include "wrapper/Reproducer.h"

#include "common/Files.h"
#include "common/abi/Hip.h"
#include "host/Workspace.h"
#include "wrapper/Version.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/TarWriter.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

using Kind = host::LinkArgument::Kind;

std::string packedPath(StringRef path) {
  SmallString<128> absolute(path);
  std::ignore = sys::fs::make_absolute(absolute);
  sys::path::remove_dots(absolute, true);
  return sys::path::relative_path(absolute).str();
}

class Packer {
public:
  explicit Packer(const Options &options) : options(options) {}

  void addFile(StringRef path) {
    if (sys::fs::is_regular_file(path))
      files.try_emplace(packedPath(path), path);
  }

  /// A wrapper flag may end in a path, after "=" or "-L". Paths of inputs are made relative to the
  /// reproducer; those of programs and outputs are left as they are.
  void addOwnArgument(StringRef word) {
    if (word.starts_with("--offlink-reproduce="))
      return;
    StringRef value = word.substr(word.rfind('=') + 1);
    bool isFolder = value.consume_front("-L") || word.contains("--rocm-");
    bool isInput = !word.starts_with("--linker-path=") && !word.starts_with("--offlink-") &&
                   !word.starts_with("--wrapper-") && sys::fs::is_regular_file(value);
    if (isInput)
      addFile(value);
    words.push_back(isFolder || isInput ? withValue(word, value, packedPath(value)) : word.str());
  }

  void addHostArgument(const host::LinkArgument &argument) {
    if (argument.kind == Kind::Sysroot)
      return;
    append_range(words, argument.words);
    std::string path = options.line.withSysroot(argument.value);
    if (is_contained({Kind::Output, Kind::DependencyFile, Kind::Report}, argument.kind)) {
      words.back() = withValue(words.back(), argument.value, sys::path::filename(argument.value));
    } else if (is_contained({Kind::File, Kind::SearchPath, Kind::Script, Kind::AuxiliaryInput},
                            argument.kind) &&
               sys::fs::exists(path)) {
      words.back() = withValue(words.back(), argument.value, packedPath(path));
      addFile(path);
    }
  }

  Error write() {
    // --sysroot and -L let linker scripts find their files, by absolute or relative paths. The
    // dependencies of shared libraries are not packed, so their symbols may be undefined.
    StringRef sysroot = options.line.last(Kind::Sysroot);
    append_values(words, "--sysroot=./" + packedPath(sysroot.empty() ? "/" : sysroot),
                  "-L./" + packedPath("."), "--allow-shlib-undefined");

    const std::string &path = options.reproducerFile;
    auto tar = TarWriter::create(path, sys::path::stem(path));
    if (!tar)
      return tar.takeError();
    sys::RemoveFileOnSignal(path);
    (*tar)->append("response.txt", host::formatResponseFile(words));
    (*tar)->append("version.txt", versionLine);
    for (const auto &[packed, original] : files)
      if (auto contents = expectedToOptional(mapFile(original)))
        (*tar)->append(packed, (*contents)->getBuffer());
    sys::DontRemoveFileOnSignal(path);
    return Error::success();
  }

private:
  static std::string withValue(StringRef word, StringRef old, StringRef value) {
    return (word.drop_back(old.size()) + value).str();
  }

  const Options &options;
  std::vector<std::string> words;
  /// The path in the archive, and the one on this machine.
  std::map<std::string, std::string> files;
};

} // namespace

Error writeReproducer(const Options &options, const host::HostInputs &inputs,
                      ArrayRef<std::string> deviceFiles) {
  Packer packer(options);
  for (const std::string &word : options.ownArguments)
    packer.addOwnArgument(word);
  for (const host::LinkArgument &argument : options.line.arguments())
    packer.addHostArgument(argument);
  for (const std::string &path : inputs.paths)
    packer.addFile(path);
  for (const std::string &path : deviceFiles) {
    packer.addFile(path);
    // The other machine need not have a library where this one found it.
    StringRef folder = sys::path::parent_path(path);
    if (sys::path::filename(path) == rocm::mathLibrary)
      packer.addOwnArgument(("--rocm-device-lib-path=" + folder).str());
    else if (sys::path::extension(path) == ".a")
      packer.addOwnArgument(("--device-linker=-L" + folder).str());
  }
  return packer.write();
}

} // namespace offlink::wrapper
