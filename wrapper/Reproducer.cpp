// As in lld's reproducers, each file keeps its absolute path below one folder, and response.txt
// holds the arguments with their paths made relative to it. The ledger says which words are paths.

#include "wrapper/Reproducer.h"

#include "common/Files.h"
#include "common/abi/Hip.h"
#include "common/format/Archive.h"
#include "wrapper/Version.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TarWriter.h"

using namespace llvm;

namespace offlink::wrapper {
namespace {

using Kind = host::LinkArgument::Kind;

constexpr StringLiteral responseFile = "response.txt", versionFile = "version.txt";

std::string packedPath(StringRef path) {
  SmallString<128> absolute(path);
  std::ignore = sys::fs::make_absolute(absolute);
  sys::path::remove_dots(absolute, true);
  StringRef packed = sys::path::relative_path(absolute);
  return packed.empty() ? "." : packed.str();
}

class Packer {
public:
  Packer(const Options &options, const FileLedger &ledger) : options(options) {
    StringSet<> taken = {responseFile, versionFile};
    for (const std::string &path : ledger.inputs()) {
      const std::string &packed = places[path] = packedPath(path);
      files.try_emplace(packed, path);
      taken.insert(StringRef(packed).split('/').first);
    }
    for (const std::string &folder : ledger.folders())
      folders[folder] = packedPath(folder);
    // The outputs go into the top folder.
    for (const std::string &path : ledger.outputs()) {
      std::string name = sys::path::filename(path).str();
      while (!outputs.contains(path) && !taken.insert(name).second)
        name.insert(0, "other-");
      outputs.try_emplace(path, name);
    }
  }

  /// A distributor changes no byte of the result, and it may not be there.
  void addOwnArgument(StringRef word) {
    if (word.starts_with("--offlink-reproduce=") || word.starts_with("--offlink-distributor"))
      return;
    if (StringRef linker = word; linker.consume_front("--linker-path=") && linker.contains('/'))
      words.push_back("--linker-path=/" + packedPath(linker));
    else
      words.push_back(relocate(word));
  }

  void addHostArgument(const host::LinkArgument &argument) {
    if (argument.kind == Kind::Sysroot)
      return;
    append_range(words, argument.words);
    std::string place;
    if (is_contained({Kind::Output, Kind::DependencyFile, Kind::Report}, argument.kind))
      place = outputs.lookup(argument.value);
    else if (argument.kind == Kind::SearchPath)
      place = packedPath(options.line.withSysroot(argument.value));
    else if (is_contained({Kind::File, Kind::Script, Kind::AuxiliaryInput}, argument.kind))
      place = places.lookup(options.line.withSysroot(argument.value));
    if (!place.empty())
      words.back().replace(words.back().size() - argument.value.size(), std::string::npos, place);
    else if (argument.kind == Kind::Other && StringRef(argument.value).contains('='))
      words.back() = relocate(words.back());
  }

  /// The other machine need not have a device library where this one found it.
  void addDeviceLibrary(StringRef path) {
    std::string folder = packedPath(sys::path::parent_path(path));
    if (sys::path::filename(path) == rocm::mathLibrary)
      words.push_back("--rocm-device-lib-path=" + folder);
    else if (sys::path::extension(path) == ".a")
      words.push_back("--device-linker=-L" + folder);
  }

  /// --sysroot and -L let linker scripts find their files, by absolute or relative paths. The
  /// dependencies of shared libraries may be missing, so their symbols may be undefined.
  void addSettings(const FileLedger &ledger) {
    StringRef sysroot = options.line.last(Kind::Sysroot);
    append_values(words, "--offlink-no-cache",
                  "--sysroot=./" + packedPath(sysroot.empty() ? "/" : sysroot),
                  "-L./" + packedPath("."), "--allow-shlib-undefined");
    for (const std::string &folder : ledger.folders())
      words.push_back("-L./" + packedPath(folder));
  }

  Error write(StringRef path, StringRef topFolder) const {
    auto tar = TarWriter::create(path, topFolder);
    if (!tar)
      return tar.takeError();
    (*tar)->append(responseFile, host::formatResponseFile(words));
    (*tar)->append(versionFile, versionLine);
    for (const auto &[packed, original] : files) {
      auto file = mapFile(original);
      if (!file)
        return file.takeError();
      // A thin archive may name its members by absolute paths.
      std::optional<std::string> flattened;
      if (isThinArchive((*file)->getBuffer()))
        flattened = expectedToOptional(flattenThinArchive(**file));
      (*tar)->append(packed, flattened ? *flattened : (*file)->getBuffer());
    }
    return Error::success();
  }

private:
  /// A path is the end of a word, or of an item in a list: after "=", "@", "-L" or "-T".
  std::string relocate(StringRef word) const {
    for (size_t start = 1; start < word.size(); ++start) {
      StringRef before = word.take_front(start), rest = word.drop_front(start);
      if (!before.ends_with("=") && !before.ends_with(",") && !before.ends_with("-L") &&
          !before.ends_with("-T") && !before.ends_with("@"))
        continue;
      for (StringRef path : {rest, rest.split(',').first})
        for (const StringMap<std::string> *known : {&outputs, &places, &folders})
          if (auto found = known->find(path); found != known->end())
            return (before + found->second + relocate(rest.drop_front(path.size()))).str();
    }
    return word.str();
  }

  const Options &options;
  std::vector<std::string> words;
  /// What each path is in the reproducer.
  StringMap<std::string> places, folders, outputs;
  /// The path in the archive, and the one on this machine.
  std::map<std::string, std::string> files;
};

} // namespace

Error writeReproducer(const Options &options, const FileLedger &ledger,
                      ArrayRef<std::string> deviceFiles, host::Workspace &workspace) {
  Packer packer(options, ledger);
  for (const std::string &word : options.ownArguments)
    packer.addOwnArgument(word);
  for (const host::LinkArgument &argument : options.line.arguments())
    packer.addHostArgument(argument);
  for (const std::string &path : deviceFiles)
    packer.addDeviceLibrary(path);
  packer.addSettings(ledger);

  Expected<std::string> draft = workspace.temporaryPath("reproducer.tar");
  if (!draft)
    return draft.takeError();
  if (Error error = packer.write(*draft, sys::path::stem(options.reproducerFile)))
    return error;
  auto tar = mapFile(*draft);
  return tar ? writeFile(options.reproducerFile, (*tar)->getBuffer()) : tar.takeError();
}

} // namespace offlink::wrapper
