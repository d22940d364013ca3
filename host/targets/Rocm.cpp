#include "host/targets/Rocm.h"

#include "common/LlvmRelease.h"
#include "common/abi/Amdgpu.h"
#include "common/abi/Hip.h"
#include "common/format/Bitcode.h"
#include "common/format/Symbols.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace offlink::host {
namespace {

/// Symbol names are plain text in bitcode, so this search saves most links from parsing it.
bool mentionsRocmSymbols(StringRef contents) {
  for (size_t at = contents.find(rocm::commonPrefix); at != StringRef::npos;
       at = contents.find(rocm::commonPrefix, at + 1))
    if (StringRef name = contents.substr(at);
        rocm::isLibrarySymbol(name) &&
        !(release::definesAbiVersion && name.starts_with(rocm::abiVersionSymbol)))
      return true;
  return false;
}

bool needsRocm(const TargetGroup &group) {
  StringSet<> defined, needed;
  for (const GroupMember &member : group.members)
    if (mentionsRocmSymbols(member.contents))
      for (const Symbol &symbol : readSymbols(member.contents))
        if (rocm::isLibrarySymbol(symbol.name) && (symbol.defined || !symbol.weak))
          (symbol.defined ? defined : needed).insert(symbol.name);
  if (release::definesAbiVersion)
    defined.insert(rocm::abiVersionSymbol);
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

/// The libraries that set the __oclc_ constants, as clang chooses them by default. The processor's
/// comes first.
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
              module.getModuleFlag(amdgpu::codeObjectVersionFlag)))
        abiVersion = version->getZExtValue();
      return Error::success();
    }));
  }
  return {"oclc_isa_version_" +
              StringRef(group.target.processor).substr(amdProcessorPrefix.size()).str(),
          isWave64 ? "oclc_wavefrontsize64_on" : "oclc_wavefrontsize64_off",
          "oclc_abi_version_" + std::to_string(abiVersion),
          "oclc_daz_opt_off",
          "oclc_finite_only_off",
          "oclc_unsafe_math_off",
          "oclc_correctly_rounded_sqrt_on"};
}

} // namespace

RocmLibraries findRocmLibraries(const TargetGroup &group, const RocmLocation &location) {
  if (!group.target.triple.isAMDGCN() || !needsRocm(group))
    return {};
  std::vector<std::string> folders = rocmFolders(location);
  erase_if(folders, [](StringRef one) { return !sys::fs::exists(one + "/" + rocm::mathLibrary); });
  // The device link reports the symbols that stay undefined, with the likely cause.
  if (folders.empty())
    return {};
  std::vector<std::string> names = controlLibraries(group);
  auto pathOf = [&](const std::string &name) { return folders.front() + "/" + name + ".bc"; };
  RocmLibraries libraries = {.predateProcessor = !sys::fs::exists(pathOf(names.front()))};
  append_values(names, sys::path::stem(rocm::mathLibrary).str(), "ockl");
  for (const std::string &name : names)
    if (std::string path = pathOf(name); sys::fs::exists(path))
      libraries.paths.push_back(std::move(path));
  return libraries;
}

} // namespace offlink::host
