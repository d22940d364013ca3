#include "host/HostInputs.h"

#include "host/LinkerScript.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace offlink::host {
namespace {

using Format = InputFile::Format;
using Kind = LinkArgument::Kind;

Format identifyFormat(StringRef bytes) {
  switch (identify_magic(bytes)) {
  case file_magic::archive:
    return Format::Archive;
  case file_magic::elf_shared_object:
    return Format::SharedLibrary;
  case file_magic::elf_relocatable:
  case file_magic::bitcode:
  case file_magic::offload_binary:
  case file_magic::offload_bundle:
  case file_magic::offload_bundle_compressed:
    return Format::Object;
  default:
    return bytes.contains('\0') ? Format::Other : Format::Text;
  }
}

/// The architecture of an ELF file, or of an archive's first member; unknown for anything else.
Triple::ArchType architectureOf(MemoryBufferRef buffer) {
  if (identify_magic(buffer.getBuffer()) == file_magic::archive) {
    auto archive = expectedToOptional(object::Archive::create(buffer));
    if (!archive)
      return Triple::UnknownArch;
    Error error = Error::success();
    auto first = (*archive)->child_begin(error);
    if (errorToBool(std::move(error)) || first == (*archive)->child_end() || (*archive)->isThin())
      return Triple::UnknownArch;
    buffer = expectedToOptional(first->getMemoryBufferRef()).value_or(MemoryBufferRef());
  }
  if (!buffer.getBuffer().starts_with("\177ELF"))
    return Triple::UnknownArch;
  auto file = expectedToOptional(object::ObjectFile::createELFObjectFile(buffer, false));
  return file ? (*file)->getArch() : Triple::UnknownArch;
}

std::string joinPath(StringRef folder, const Twine &name) {
  SmallString<128> path(folder);
  sys::path::append(path, name);
  return std::string(path);
}

/// Opens files and lists their objects.
class FileReader {
public:
  explicit FileReader(HostInputs &inputs) : inputs(inputs) {}

  struct Opened {
    Format format;
    StringRef bytes;
    sys::fs::UniqueID id;
    bool isNew;
  };

  /// Pipes and devices are left alone, as reading would take their bytes from the host linker.
  ErrorOr<Opened> open(StringRef path) {
    sys::fs::file_status status;
    if (std::error_code error = sys::fs::status(path, status))
      return error;
    if (!sys::fs::is_regular_file(status))
      return std::make_error_code(std::errc::invalid_argument);
    auto known = inputs.fileIndices.find(status.getUniqueID());
    bool isNew = known == inputs.fileIndices.end();
    if (isNew) {
      auto buffer = MemoryBuffer::getFile(path, false, false);
      if (!buffer)
        return buffer.getError();
      known = inputs.fileIndices.emplace(status.getUniqueID(), inputs.files.size()).first;
      inputs.files.push_back(
          {path.str(), identifyFormat((*buffer)->getBuffer()), std::move(*buffer)});
    }
    inputs.paths.insert(path.str());
    const InputFile &file = inputs.files[known->second];
    return Opened{file.format, file.buffer->getBuffer(), known->first, isNew};
  }

  Error addObjects(StringRef path, const Opened &file, bool lazy) {
    if (file.format == Format::Object)
      return addObject({.origin = path.str(), .file = file.id, .bytes = file.bytes, .lazy = lazy});
    return file.format == Format::Archive ? addArchive(path, file, lazy) : Error::success();
  }

private:
  Error addArchive(StringRef path, const Opened &file, bool lazy) {
    auto archive = object::Archive::create({file.bytes, path});
    if (!archive)
      return createFileError(path, archive.takeError());
    Error problems = Error::success();
    Error walk = Error::success();
    for (const object::Archive::Child &child : (*archive)->children(walk))
      problems = joinErrors(std::move(problems), addMember(path, file, child, lazy));
    if (walk)
      return joinErrors(std::move(problems), createFileError(path, std::move(walk)));
    return problems;
  }

  Error addMember(StringRef path, const Opened &file, const object::Archive::Child &child,
                  bool lazy) {
    Expected<StringRef> name = child.getName();
    if (!name)
      return createFileError(path, name.takeError());
    HostObject member{.origin = (path + "(" + *name + ")").str(), .file = file.id, .lazy = lazy};
    if (!child.getParent()->isThin()) {
      member.member = *name;
      if (Error error = child.getBuffer().moveInto(member.bytes))
        return createFileError(member.origin, std::move(error));
      if (member.bytes.end() > file.bytes.end())
        return createFileError(member.origin, createStringError("the archive is cut short"));
      return addObject(std::move(member));
    }

    std::string location =
        sys::path::is_absolute(*name) ? name->str() : joinPath(sys::path::parent_path(path), *name);
    ErrorOr<Opened> target = open(location);
    // The host linker minds a missing member only if it needs it.
    if (!target)
      return Error::success();
    // GNU ar lists an ordinary archive once for each of its members.
    if (target->format == Format::Archive)
      return target->isNew ? addArchive(location, *target, lazy) : Error::success();
    member.file = target->id;
    member.bytes = target->bytes;
    return addObject(std::move(member));
  }

  Error addObject(HostObject object) {
    auto [known, isNew] = objectIndices.try_emplace(object.bytes.data(), inputs.objects.size());
    if (!isNew) {
      inputs.objects[known->second].lazy &= object.lazy;
      return Error::success();
    }
    Error error = readOffloadContents(object.bytes, inputs.storage).moveInto(object.offload);
    inputs.incomplete |= object.offload.namesLibraries;
    inputs.objects.push_back(std::move(object));
    return error ? createFileError(inputs.objects.back().origin, std::move(error))
                 : Error::success();
  }

  HostInputs &inputs;
  DenseMap<const char *, size_t> objectIndices;
};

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

  /// With `doubtful`, only the host linker can say whether it means this file.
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
      problems = joinErrors(std::move(problems), reader.addObjects(path, *file, lazy));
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
      problems = joinErrors(
          std::move(problems),
          createFileError(path, createStringError("linker script includes itself, or is nested "
                                                  "more than 64 deep")));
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

Error addLazyInput(HostInputs &inputs, StringRef path) {
  FileReader reader(inputs);
  ErrorOr<FileReader::Opened> file = reader.open(path);
  if (!file)
    return createFileError(path, file.getError());
  return file->isNew ? reader.addObjects(path, *file, true) : Error::success();
}

} // namespace offlink::host
