#include "host/output/RunPath.h"

#include "common/Files.h"
#include "host/LinkerKind.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/InterfaceStub/ELFObjHandler.h"
#include "llvm/InterfaceStub/IFSStub.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace offlink::host {
namespace {

using Kind = LinkArgument::Kind;

constexpr StringLiteral runtimeName = "omptarget", runtimeFile = "libomptarget.so",
                        runtimeFolder = OFFLINK_LLVM_PREFIX "/lib";

/// -R names either a folder or a file of symbols.
bool isRunPath(const LinkArgument &argument) {
  StringRef first = argument.words.front();
  return argument.kind == Kind::RunPath ||
         (first.consume_front("-R") && sys::fs::is_directory(first + argument.value));
}

bool hasFlag(const LinkLine &line, ArrayRef<StringRef> names) {
  return any_of(line.arguments(), [&](const LinkArgument &argument) {
    return argument.kind == Kind::Other &&
           is_contained(names, StringRef(argument.words.front()).ltrim('-'));
  });
}

/// CMake reserves room in this way for the path that it writes when installing. It replaces only
/// its own entries, so one behind them would be left with an empty neighbour: the working folder.
bool isPaddedByCMake(const LinkArgument &argument) {
  return argument.kind == Kind::RunPath && StringRef(argument.value).ends_with(":");
}

/// GNU ld reads this variable only if its line has no run path.
Expected<std::vector<std::string>> foldersFromEnvironment(StringRef linker, Workspace &workspace) {
  std::vector<std::string> folders;
  std::string variable = sys::Process::GetEnv("LD_RUN_PATH").value_or("");
  if (variable.empty())
    return folders;
  Expected<LinkerKind> kind = identifyLinker(linker, workspace);
  if (!kind)
    return kind.takeError();
  for (StringRef folder : split(variable, ':'))
    if (*kind == LinkerKind::Gnu && !folder.empty())
      folders.push_back(folder.str());
  return folders;
}

} // namespace

bool lacksRunPath(const LinkLine &line, const HostInputs &inputs) {
  for (const LinkArgument &argument : make_filter_range(line.arguments(), isRunPath))
    for (StringRef folder : split(argument.value, ':'))
      if (!isPaddedByCMake(argument) && sys::path::is_absolute(folder) &&
          sys::fs::exists(folder + "/" + runtimeFile))
        return false;
  return !line.has(Kind::Relocatable) && any_of(inputs.libraries, [](StringRef path) {
    return sys::path::filename(path).starts_with(runtimeFile) &&
           sys::fs::equivalent(path, runtimeFolder + "/" + runtimeFile);
  });
}

bool mayDropRuntime(const LinkLine &line) {
  bool asNeeded = false;
  for (const LinkArgument &argument : line.arguments()) {
    if (argument.kind == Kind::Library && argument.value == runtimeName && !asNeeded)
      return false;
    if (StringRef name = StringRef(argument.words.front()).ltrim('-'); name.ends_with("as-needed"))
      asNeeded = name == "as-needed";
  }
  return true;
}

bool needsRuntime(StringRef linkedFile) {
  auto file = expectedToOptional(mapFile(linkedFile));
  auto interface = file ? expectedToOptional(ifs::readELFFile(**file)) : std::nullopt;
  return !interface || any_of((*interface)->NeededLibs,
                              [](StringRef name) { return name.starts_with(runtimeFile); });
}

Expected<LinkLine> withRunPath(const LinkLine &line, StringRef linker, Workspace &workspace) {
  std::vector<std::string> folders, added;
  if (none_of(line.arguments(), isRunPath)) {
    if (Error error = foldersFromEnvironment(linker, workspace).moveInto(folders))
      return error;
    // A library with the new kind of path no longer searches that of the program which loads it.
    if (folders.empty() && hasFlag(line, {"shared", "Bshareable"}) &&
        !hasFlag(line, {"enable-new-dtags"}))
      added.emplace_back("--disable-new-dtags");
  }
  folders.emplace_back(runtimeFolder);
  append_values(added, "-rpath", join(folders, ":"));

  std::vector<std::string> words;
  for (const LinkArgument &argument : line.arguments()) {
    if (isPaddedByCMake(argument))
      append_range(words, std::exchange(added, {}));
    // Alone, an empty path is ignored. Beside another it would mean the working folder.
    if (argument.kind != Kind::RunPath || !argument.value.empty())
      append_range(words, argument.words);
  }
  append_range(words, added);
  return LinkLine(words);
}

} // namespace offlink::host
