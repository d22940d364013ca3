#include "host/targets/DeviceLibraries.h"

#include "common/Errors.h"
#include "common/Files.h"
#include "common/LlvmRelease.h"
#include "common/format/Archive.h"
#include "common/format/Bitcode.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace offlink::host {
namespace {

/// ROCm 5.2's malloc waits with an instruction that gfx11 lacks. The back end would drop this
/// function in silence, and malloc would hang. Without its body, such a program does not link.
constexpr StringLiteral clockWait = "__ockl_rtcwait_u32";

Error makeBuiltin(Module &module, bool predatesProcessor, std::string &bitcode) {
  if (Error error = module.materializeAll())
    return error;
  if (Function *wait = module.getFunction(clockWait); wait && predatesProcessor)
    wait->deleteBody();
  for (GlobalValue &value : module.global_values()) {
    if (value.isDeclarationForLinker() || value.hasLocalLinkage() || value.hasAppendingLinkage())
      continue;
    value.setLinkage(GlobalValue::LinkOnceODRLinkage);
    value.setVisibility(GlobalValue::HiddenVisibility);
  }
  raw_string_ostream stream(bitcode);
  WriteBitcodeToFile(module, stream);
  return Error::success();
}

} // namespace

Expected<StringRef> DeviceLibraries::open(StringRef path) {
  if (!files.contains(path.str())) {
    ledger->watch(path);
    auto buffer = mapFile(path);
    if (!buffer)
      return buffer.takeError();
    files[path.str()] = std::move(*buffer);
  }
  return files[path.str()]->getBuffer();
}

Error DeviceLibraries::addObject(TargetGroup &group, const std::string &origin, StringRef bytes,
                                 bool lazy) {
  // GPU C libraries are installed both as plain device archives and as host ones.
  Expected<OffloadContents> contents = readOffloadContents(bytes, storage);
  if (!contents)
    return createFileError(origin, contents.takeError());
  if (contents->images.empty())
    group.members.push_back({origin, bytes, "", lazy});
  for (const DeviceImage &image : contents->images)
    if (image.target().fits(group.target))
      group.members.push_back({origin, image.contents, image.features, lazy});
  return Error::success();
}

Error DeviceLibraries::addFile(TargetGroup &group, StringRef path, bool whole) {
  Expected<StringRef> bytes = open(path);
  if (!bytes)
    return bytes.takeError();
  if (identify_magic(*bytes) != file_magic::archive)
    return addObject(group, path.str(), *bytes, false);

  auto addMember = [&](const ArchiveMember &member) -> Error {
    Expected<StringRef> contents = member.isThin() ? open(member.path) : member.bytes;
    if (!contents)
      return createFileError(path, contents.takeError());
    if (member.isThin() && contents->starts_with(object::ArchiveMagic))
      return addFile(group, member.path, whole);
    return addObject(group, (path + "(" + member.name + ")").str(), *contents, !whole);
  };
  Error problems = Error::success();
  if (Error damage = forEachMember({*bytes, path}, [&](const ArchiveMember &member) {
        addError(problems, addMember(member));
        return Error::success();
      }))
    addError(problems, createFileError(path, std::move(damage)));
  return problems;
}

Error DeviceLibraries::addBuiltin(TargetGroup &group, StringRef path, bool predatesProcessor) {
  Expected<StringRef> bytes = open(path);
  if (!bytes)
    return bytes.takeError();
  std::string &bitcode = builtins[{path.str(), predatesProcessor}];
  if (bitcode.empty())
    if (Error error = visitModule(
            *bytes, [&](Module &one) { return makeBuiltin(one, predatesProcessor, bitcode); }))
      return createFileError(path, std::move(error));
  group.members.push_back({path.str(), bitcode, "", true});
  return Error::success();
}

Error DeviceLibraries::addRocm(TargetGroup &group, const RocmLocation &location) {
  RocmLibraries libraries = findRocmLibraries(group, location);
  for (const std::string &path : libraries.paths)
    if (Error error = addBuiltin(group, path, libraries.predateProcessor))
      return error;
  return Error::success();
}

std::vector<std::string> DeviceLibraries::paths() const {
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const auto &file : files)
    names.push_back(file.first);
  return names;
}

std::optional<std::string> findDeviceLibrary(StringRef name, ArrayRef<std::string> folders,
                                             const TargetId &target) {
  std::string fileName = name.starts_with(":") ? name.substr(1).str() : ("lib" + name + ".a").str();
  std::string triple = target.triple.str();
  std::vector<std::string> searched = folders;
  append_values(searched, OFFLINK_LLVM_PREFIX "/lib/" + triple,
                OFFLINK_LLVM_PREFIX "/lib/clang/" + std::to_string(release::major) + "/lib/" +
                    triple);
  for (const std::string &folder : searched)
    if (std::string path = (folder + Twine("/") + fileName).str(); sys::fs::exists(path))
      return path;
  return std::nullopt;
}

} // namespace offlink::host
