#include "host/inputs/FindInputs.h"

#include "common/Errors.h"
#include "common/format/Archive.h"
#include "common/format/Elf.h"
#include "host/inputs/LinkerScript.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace offlink::host {
namespace {

using Format = InputFile::Format;
using Kind = LinkArgument::Kind;

/// The architecture of an ELF file, or of an archive's first member; unknown for anything else.
Triple::ArchType architectureOf(MemoryBufferRef buffer) {
  if (identify_magic(buffer.getBuffer()) == file_magic::archive)
    buffer = MemoryBufferRef(firstMember(buffer), "");
  if (!isElf(buffer.getBuffer()))
    return Triple::UnknownArch;
  auto file = expectedToOptional(object::ObjectFile::createELFObjectFile(buffer, false));
  return file ? (*file)->getArch() : Triple::UnknownArch;
}

std::string joinPath(StringRef folder, const Twine &name) {
  SmallString<128> path(folder);
  sys::path::append(path, name);
  return std::string(path);
}

/// Follows a link line from left to right, and the scripts that it names.
class LineWalker {
public:
  LineWalker(const LinkLine &line, const Triple &host, HostInputs &inputs)
      : line(line), host(host), inputs(inputs), reader(inputs) {
    for (const LinkArgument &argument : line.arguments())
      if (argument.kind == Kind::SearchPath)
        searchPaths.push_back(line.withSysroot(argument.value));
  }

  Error walk() {
    for (const LinkArgument &argument : line.arguments())
      visit(argument);
    for (const std::string &folder : searchPaths)
      inputs.ledger.addFolder(folder);
    // It ends the line, but stands for the objects that precede the libraries.
    if (auto passedOn = find_if(inputs.objects,
                                [](const HostObject &object) { return object.offload.isPassedOn; });
        passedOn != inputs.objects.end())
      std::rotate(inputs.objects.begin(), passedOn, passedOn + 1);
    return std::move(problems);
  }

private:
  struct State {
    bool isStatic = false;
    bool wholeArchive = false;
  };

  void visit(const LinkArgument &argument) {
    switch (argument.kind) {
    case Kind::File:
      return addFile(line.withSysroot(argument.value));
    case Kind::Library:
      return addLibrary(argument.value);
    case Kind::Script:
      return addNamedFile(argument.value, "");
    case Kind::Format:
      rawData = argument.value == "binary";
      return;
    case Kind::Static:
    case Kind::Dynamic:
      state.isStatic = argument.kind == Kind::Static;
      return;
    case Kind::WholeArchive:
    case Kind::NoWholeArchive:
      state.wholeArchive = argument.kind == Kind::WholeArchive;
      return;
    case Kind::StartLib:
    case Kind::EndLib:
      inLib = argument.kind == Kind::StartLib;
      return;
    case Kind::PushState:
      return savedStates.push_back(state);
    case Kind::PopState:
      if (!savedStates.empty())
        state = savedStates.pop_back_val();
      return;
    default:
      return;
    }
  }

  /// `doubtful` marks one of several files that a name may mean; the trial link decides.
  void addFile(StringRef path, bool doubtful = false) {
    ErrorOr<FileReader::Opened> file = reader.open(path);
    if (rawData)
      return;
    if (!file || file->format == Format::Other) {
      inputs.incomplete = true;
      return;
    }
    if (openScripts.empty() && file->format != Format::Object)
      inputs.libraries.push_back(path.str());
    if (file->format == Format::Text)
      return addScript(path, *file);
    bool lazy = doubtful || (!state.wholeArchive && (inLib || file->format == Format::Archive));
    if (seen.insert({file->id, lazy}).second)
      addError(problems, reader.addObjects(path, *file, lazy));
  }

  void addLibrary(StringRef name) {
    SmallVector<std::string, 2> fileNames;
    if (name.consume_front(":")) {
      fileNames.push_back(name.str());
    } else {
      if (!state.isStatic && !line.has(Kind::Relocatable))
        fileNames.push_back(("lib" + name + ".so").str());
      fileNames.push_back(("lib" + name + ".a").str());
    }
    for (const std::string &folder : searchPaths)
      for (const std::string &fileName : fileNames)
        if (std::string path = joinPath(folder, fileName); suitsHost(path))
          return addFile(path);
    inputs.incomplete = true;
  }

  bool suitsHost(StringRef path) {
    ErrorOr<FileReader::Opened> file = reader.open(path);
    return file &&
           is_contained({Triple::UnknownArch, host.getArch()}, architectureOf({file->bytes, path}));
  }

  void addScript(StringRef path, const FileReader::Opened &script) {
    constexpr size_t deepestScript = 64;
    if (openScripts.size() == deepestScript || is_contained(openScripts, script.id)) {
      addError(problems, fileFailure(path, "linker script includes itself, or is nested "
                                           "more than 64 deep"));
      return;
    }
    if (!readScripts.insert({script.id, state.isStatic, state.wholeArchive}).second)
      return;
    openScripts.push_back(script.id);
    for (auto [kind, name] : findScriptReferences(script.bytes)) {
      if (kind == ScriptReference::Kind::SearchPath)
        searchPaths.push_back(line.withSysroot(name));
      else if (name.consume_front("-l"))
        addLibrary(name);
      else
        addNamedFile(name, path);
    }
    openScripts.pop_back();
  }

  /// Adds a file that `script` names, or with no script, one that -T names.
  void addNamedFile(StringRef written, StringRef script) {
    std::string name = line.withSysroot(written);
    if (sys::path::is_absolute(written) && isInSysroot(script))
      return addFile((line.last(Kind::Sysroot) + written).str());
    if (sys::path::is_absolute(name))
      return addFile(name);

    // The linkers disagree on whether the script's folder comes first, and whether it counts.
    std::string beside = joinPath(sys::path::parent_path(script), name);
    SmallVector<std::string, 2> candidates;
    if (sys::fs::exists(beside))
      candidates.push_back(beside);
    std::vector<std::string> folders = {""};
    append_range(folders, searchPaths);
    for (const std::string &folder : folders) {
      if (std::string path = joinPath(folder, name); sys::fs::exists(path)) {
        if (!sys::fs::equivalent(path, beside))
          candidates.push_back(path);
        break;
      }
    }
    inputs.incomplete |= candidates.empty();
    for (const std::string &path : candidates)
      addFile(path, candidates.size() > 1);
  }

  bool isInSysroot(StringRef script) const {
    StringRef sysroot = line.last(Kind::Sysroot);
    SmallString<128> root, location;
    return !sysroot.empty() && !sys::fs::real_path(sysroot, root) &&
           !sys::fs::real_path(script, location) && location.starts_with((root + "/").str());
  }

  const LinkLine &line;
  const Triple &host;
  HostInputs &inputs;
  FileReader reader;
  std::vector<std::string> searchPaths;
  State state;
  SmallVector<State> savedStates;
  bool inLib = false;
  bool rawData = false;
  std::vector<sys::fs::UniqueID> openScripts;
  std::set<std::tuple<sys::fs::UniqueID, bool, bool>> readScripts;
  std::set<std::pair<sys::fs::UniqueID, bool>> seen;
  Error problems = Error::success();
};

} // namespace

Error readHostInputs(const LinkLine &line, const Triple &host, HostInputs &inputs) {
  return LineWalker(line, host, inputs).walk();
}

} // namespace offlink::host
