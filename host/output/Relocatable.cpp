#include "host/output/Relocatable.h"

#include "common/Files.h"
#include "common/LlvmRelease.h"
#include "common/abi/Hip.h"
#include "common/abi/OpenMP.h"
#include "common/format/Bundle.h"
#include "common/format/ImageSections.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/Binary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace offlink::host {
namespace {

Error rewrite(StringRef path, StringRef tableSuffix) {
  BumpPtrAllocator allocator;
  StringSaver saver(allocator);
  objcopy::ConfigManager config;
  auto add = [&](objcopy::NameMatcher &names, const Twine &pattern) {
    cantFail(names.addMatcher(objcopy::NameOrPattern::create(
        saver.save(pattern), objcopy::MatchStyle::Wildcard, [](Error error) { return error; })));
  };
  add(config.Common.ToRemove, imageSection);
  add(config.Common.ToRemove, bundleMagic + "*");
  // A later link defines these again, for its own image.
  add(config.Common.SymbolsToLocalize, "__wrap_" + openmp::launchKernel);
  add(config.Common.SymbolsToLocalize, hip::fatBinaryPrefix + "*");
  add(config.Common.SymbolsToLocalize, hip::handlePrefix + "*");
  for (OffloadKind kind : runtimeKinds) {
    StringRef table = release::entrySection(kind);
    config.Common.SectionsToRename[table] = {table, saver.save(table + tableSuffix), std::nullopt};
  }

  auto object = object::createBinary(path);
  if (!object)
    return object.takeError();
  std::string sealed;
  raw_string_ostream out(sealed);
  if (Error error = objcopy::executeObjcopyOnBinary(config, *object->getBinary(), out))
    return error;
  return writeFile(path, sealed);
}

} // namespace

std::string entryTableSuffix(ArrayRef<FatBinary> binaries) {
  std::string hashes;
  for (const FatBinary &binary : binaries)
    for (const std::string &part : binary.parts)
      hashes += utohexstr(xxh3_64bits(part));
  return "_" + utohexstr(xxh3_64bits(hashes), true);
}

Error sealRelocatable(StringRef path, StringRef tableSuffix) {
  if (!sys::fs::is_regular_file(path))
    return Error::success();
  Error error = rewrite(path, tableSuffix);
  if (!error)
    return error;
  std::ignore = sys::fs::remove(path);
  return createFileError(path, std::move(error));
}

} // namespace offlink::host
