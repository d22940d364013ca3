#include "host/DeviceLibraries.h"

#include "common/LlvmRelease.h"
#include "host/Symbols.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/Archive.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace llvm;

namespace offlink::host {
namespace {

bool isRocmSymbol(StringRef name) {
  return name.starts_with("__ocml_") || name.starts_with("__ockl_") || name.starts_with("__oclc_");
}

/// Looks at the plain-text names in a file, which spares most links the parsing of any.
bool mentionsRocmSymbols(StringRef contents) {
  for (size_t at = contents.find("__oc"); at != StringRef::npos; at = contents.find("__oc", at + 1))
    if (StringRef name = contents.substr(at);
        isRocmSymbol(name) && !(release::definesAbiVersion && name.starts_with("__oclc_ABI")))
      return true;
  return false;
}

bool needsRocm(const TargetGroup &group) {
  StringSet<> defined, needed;
  for (const GroupMember &member : group.members)
    if (mentionsRocmSymbols(member.contents))
      for (const Symbol &symbol : readSymbols(member.contents))
        if (isRocmSymbol(symbol.name) && (symbol.defined || !symbol.weak))
          (symbol.defined ? defined : needed).insert(symbol.name);
  if (release::definesAbiVersion)
    defined.insert("__oclc_ABI_version");
  return any_of(needed.keys(), [&](StringRef name) { return !defined.contains(name); });
}

std::vector<std::string> subfolders(const Twine &folder, StringRef prefix) {
  std::vector<std::string> found;
  std::error_code error;
  for (sys::fs::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error))
    if (sys::path::filename(entry->path()).starts_with(prefix))
      found.push_back(entry->path());
  sort(found, [](StringRef a, StringRef b) { return a.compare_numeric(b) > 0; });
  return found;
}

std::vector<std::string> rocmFolders(const RocmLocation &location) {
  if (!location.deviceLibraries.empty())
    return {location.deviceLibraries};
  std::vector<std::string> folders;
  if (auto listed = sys::Process::GetEnv("HIP_DEVICE_LIB_PATH"); listed && location.root.empty())
    for (StringRef folder : split(*listed, ':'))
      folders.push_back(folder.str());

  std::vector<std::string> roots = {location.root};
  if (location.root.empty())
    roots = {sys::Process::GetEnv("ROCM_PATH").value_or("")};
  if (roots.front().empty()) {
    roots = {OFFLINK_LLVM_PREFIX, "/opt/rocm"};
    append_range(roots, subfolders("/opt", "rocm-"));
    append_values(roots, "/usr/local", "/usr");
  }
  for (const std::string &root : roots) {
    for (StringRef libraries : {"", "/lib", "/lib64", "/lib/" OFFLINK_LIBRARY_ARCHITECTURE})
      folders.push_back((root + libraries + "/amdgcn/bitcode").str());
    for (StringRef clang : {"/lib/llvm/lib/clang", "/lib/clang"})
      for (const std::string &resources : subfolders(root + clang, ""))
        append_values(folders, resources + "/lib/amdgcn/bitcode", resources + "/amdgcn/bitcode");
  }
  return folders;
}

/// The libraries that set the __oclc_ constants, as clang chooses them by default.
std::vector<std::string> controlLibraries(const TargetGroup &group) {
  unsigned attributes = AMDGPU::getArchAttrAMDGCN(AMDGPU::parseArchAMDGCN(group.target.processor));
  bool isWave64 = (attributes & AMDGPU::FEATURE_WAVE32) == 0;
  uint64_t abiVersion = 500;
  for (const GroupMember &member : group.members) {
    if (member.lazy)
      continue;
    consumeError(visitModule(member.contents, [&](Module &module) {
      for (const Function &function : module)
        isWave64 |= function.getFnAttribute("target-features")
                        .getValueAsString()
                        .contains("+wavefrontsize64");
      if (auto *version = mdconst::dyn_extract_or_null<ConstantInt>(
              module.getModuleFlag("amdhsa_code_object_version")))
        abiVersion = version->getZExtValue();
      return Error::success();
    }));
  }
  return {"oclc_isa_version_" + StringRef(group.target.processor).substr(3).str(),
          isWave64 ? "oclc_wavefrontsize64_on" : "oclc_wavefrontsize64_off",
          "oclc_abi_version_" + std::to_string(abiVersion),
          "oclc_daz_opt_off",
          "oclc_finite_only_off",
          "oclc_unsafe_math_off",
          "oclc_correctly_rounded_sqrt_on"};
}

Error makeBuiltin(Module &module, std::string &bitcode) {
  if (Error error = module.materializeAll())
    return error;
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
    auto buffer = MemoryBuffer::getFile(path, false, false);
    if (!buffer)
      return createFileError(path, buffer.getError());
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

  auto archive = object::Archive::create({*bytes, path});
  if (!archive)
    return createFileError(path, archive.takeError());
  auto addMember = [&](const object::Archive::Child &child) -> Error {
    Expected<MemoryBufferRef> member = child.getMemoryBufferRef();
    if (!member)
      return createFileError(path, member.takeError());
    // The archive owns the members of a thin one, and is about to go.
    StringRef contents = member->getBuffer();
    return addObject(group, (path + "(" + member->getBufferIdentifier() + ")").str(),
                     (*archive)->isThin() ? contents.copy(storage) : contents, !whole);
  };
  Error problems = Error::success();
  Error walk = Error::success();
  for (const object::Archive::Child &child : (*archive)->children(walk))
    problems = joinErrors(std::move(problems), addMember(child));
  if (walk)
    return joinErrors(std::move(problems), createFileError(path, std::move(walk)));
  return problems;
}

Error DeviceLibraries::addBuiltin(TargetGroup &group, StringRef path) {
  Expected<StringRef> bytes = open(path);
  if (!bytes)
    return bytes.takeError();
  std::string &bitcode = builtins[path.str()];
  if (bitcode.empty())
    if (Error error = visitModule(*bytes, [&](Module &one) { return makeBuiltin(one, bitcode); }))
      return createFileError(path, std::move(error));
  group.members.push_back({path.str(), bitcode, "", true});
  return Error::success();
}

Error DeviceLibraries::addRocm(TargetGroup &group, const RocmLocation &location) {
  if (!group.target.triple.isAMDGCN() || !needsRocm(group))
    return Error::success();
  std::vector<std::string> folders = rocmFolders(location);
  auto folder = find_if(folders, [](StringRef one) { return sys::fs::exists(one + "/ocml.bc"); });
  // Whatever stays undefined is reported, with its cause, by the device link.
  if (folder == folders.end())
    return Error::success();
  std::vector<std::string> names = controlLibraries(group);
  append_values(names, "ocml", "ockl");
  for (const std::string &name : names)
    if (std::string path = *folder + "/" + name + ".bc"; sys::fs::exists(path))
      if (Error error = addBuiltin(group, path))
        return error;
  return Error::success();
}

std::vector<std::string> DeviceLibraries::paths() const {
  auto names = make_first_range(files);
  return {names.begin(), names.end()};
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
