#include "host/inputs/HostObject.h"

#include "common/Errors.h"
#include "common/LlvmRelease.h"
#include "common/abi/Hip.h"
#include "common/format/Archive.h"
#include "common/format/Bitcode.h"
#include "common/format/Bundle.h"
#include "common/format/Elf.h"
#include "common/format/ImageSections.h"
#include "common/format/OffloadBinary.h"
#include "common/format/Symbols.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"

using namespace llvm;

namespace offlink::host {
namespace {

Error addImages(Expected<std::vector<DeviceImage>> images, std::vector<DeviceImage> &found) {
  if (!images)
    return images.takeError();
  append_range(found, *images);
  return Error::success();
}

/// A finished image may leave its target to the runtime, as with --override-image. An input may
/// not.
Expected<std::vector<DeviceImage>> readInputBinaries(StringRef bytes) {
  Expected<std::vector<DeviceImage>> images = readOffloadBinaries(bytes);
  if (images && any_of(*images, [](const DeviceImage &image) { return image.triple.empty(); }))
    return failure("damaged offload binary: it names no target");
  return images;
}

Error addLinkInputs(ArrayRef<ImageSection> sections, std::vector<DeviceImage> &images) {
  for (const ImageSection &section : sections) {
    if (section.isLinkInput) {
      if (Error error = addImages(readInputBinaries(section.contents), images))
        return error;
    } else if (section.entry && section.entry->kind == OffloadKind::Hip) {
      images.push_back(*section.entry);
    }
  }
  return Error::success();
}

/// Where the driver expects a code object for each target, there may be an archive of inputs.
Error addPassedOnInputs(StringRef bytes, StringRef fatBinary, BumpPtrAllocator &storage,
                        OffloadContents &found) {
  Expected<std::vector<DeviceImage>> entries = readBundle(fatBinary, storage);
  if (!entries)
    return entries.takeError();
  for (const DeviceImage &entry : *entries) {
    if (identify_magic(entry.contents) != file_magic::archive)
      continue;
    found.isPassedOn = true;
    if (Error error = forEachMember({entry.contents, ""}, [&](const ArchiveMember &member) {
          found.images.emplace_back(entry).contents = member.bytes;
          return Error::success();
        }))
      return error;
  }
  if (!found.images.empty())
    for (Symbol &symbol : readSymbols(bytes))
      found.oldDriverSymbols.push_back(std::move(symbol.name));
  return Error::success();
}

Error scanElf(StringRef bytes, BumpPtrAllocator &storage, OffloadContents &found) {
  Expected<std::vector<ImageSection>> sections = findImageSections(bytes);
  if (!sections)
    return sections.takeError();
  if (Error error = addLinkInputs(*sections, found.images))
    return error;
  ElfFile file = cantFail(ElfFile::create(bytes));
  if (sections->size() == 1 && hasSection(file, hip::handleSection))
    return addPassedOnInputs(bytes, sections->front().contents, storage, found);
  found.namesLibraries = any_of(cantFail(file.sections()), [](const ElfFile::Elf_Shdr &header) {
    return header.sh_type == ELF::SHT_LLVM_DEPENDENT_LIBRARIES && header.sh_size != 0;
  });
  return readEntries(file, found.table);
}

Error scanBitcode(StringRef bytes, BumpPtrAllocator &storage, OffloadContents &found) {
  // Names of globals are plain text in bitcode, so most files need no parsing.
  if (!bytes.contains("llvm.embedded.object") && !bytes.contains(entryPrefix))
    return Error::success();
  if (bitcodeRelease(bytes) > release::major) {
    found.table.isForeign = true;
    return Error::success();
  }
  return visitModule(bytes, [&](Module &module) {
    readEntries(module, found.table);
    std::vector<ImageSection> sections = findImageSections(module);
    for (ImageSection &section : sections)
      if (section.isLinkInput)
        section.contents = section.contents.copy(storage);
    return addLinkInputs(sections, found.images);
  });
}

Error scanBundle(StringRef bytes, BumpPtrAllocator &storage, OffloadContents &found) {
  Expected<std::vector<DeviceImage>> entries = readBundle(bytes, storage);
  if (!entries)
    return entries.takeError();
  for (const DeviceImage &entry : *entries) {
    if (entry.kind == OffloadKind::None)
      found.bundledHostCode = entry.contents;
    else
      found.images.push_back(entry);
  }
  return Error::success();
}

Error scan(StringRef bytes, BumpPtrAllocator &storage, OffloadContents &found) {
  switch (identify_magic(bytes)) {
  case file_magic::elf_relocatable:
    return isElf64(bytes) ? scanElf(bytes, storage, found) : Error::success();
  case file_magic::bitcode:
    return scanBitcode(bytes, storage, found);
  case file_magic::offload_binary:
    return addImages(readInputBinaries(bytes), found.images);
  case file_magic::offload_bundle:
  case file_magic::offload_bundle_compressed:
    return scanBundle(bytes, storage, found);
  default:
    return Error::success();
  }
}

Error checkImage(const DeviceImage &image) {
  if (Triple(image.triple).getArch() == Triple::UnknownArch ||
      !all_of(image.arch, [](char c) { return isAlnum(c) || StringRef("_+-:.").contains(c); }))
    return failure("damaged device image: its target is unknown");
  return Error::success();
}

} // namespace

Expected<OffloadContents> readOffloadContents(StringRef bytes, BumpPtrAllocator &storage) {
  OffloadContents found;
  if (Error error = scan(bytes, storage, found))
    return error;
  for (const DeviceImage &image : found.images)
    if (Error error = checkImage(image))
      return error;

  bool hasHipImage =
      is_contained(map_range(found.images, std::mem_fn(&DeviceImage::kind)), OffloadKind::Hip);
  if (hasHipImage)
    for (Symbol &symbol :
         readSymbols(found.bundledHostCode.empty() ? bytes : found.bundledHostCode))
      if (!symbol.defined && (symbol.name.starts_with(hip::fatBinaryPrefix) ||
                              symbol.name.starts_with(hip::handlePrefix)))
        found.oldDriverSymbols.push_back(std::move(symbol.name));
  return found;
}

Expected<std::vector<DeviceImage>> readLinkedImages(StringRef bytes, BumpPtrAllocator &storage) {
  std::vector<DeviceImage> images;
  if (!isElf64(bytes))
    return images;
  Expected<std::vector<ImageSection>> sections = findImageSections(bytes);
  if (!sections)
    return sections.takeError();
  for (const ImageSection &section : *sections) {
    bool isOpenMP = section.name.contains(fatBinarySection(OffloadKind::OpenMP));
    if (!isOpenMP && !section.name.ends_with(fatBinarySection(OffloadKind::Hip)))
      continue;
    if (Error error = addImages(isOpenMP ? readOffloadBinaries(section.contents)
                                         : readBundle(section.contents, storage),
                                images))
      return error;
  }
  erase_if(images, [](const DeviceImage &image) { return image.contents.empty(); });
  return images;
}

} // namespace offlink::host
