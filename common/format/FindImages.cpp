#include "common/format/FindImages.h"

#include "common/Errors.h"
#include "common/format/Archive.h"
#include "common/format/Bitcode.h"
#include "common/format/Containers.h"
#include "common/format/Elf.h"
#include "common/format/ImageSections.h"
#include "common/format/Numbers.h"

#include "llvm/BinaryFormat/Magic.h"

using namespace llvm;

namespace offlink {
namespace {

constexpr unsigned deepestArchive = 8;

class Finder {
public:
  explicit Finder(BumpPtrAllocator &storage) : storage(storage) {}

  Error searchFile(MemoryBufferRef file, const FoundImage &place, unsigned depth) {
    StringRef bytes = file.getBuffer();
    switch (classifyFile(bytes)) {
    case FileKind::Archive:
      return searchArchive(file, place, depth);
    case FileKind::Containers:
      return searchContainers(bytes, "", place);
    case FileKind::HostElf:
      return searchElf(bytes, place);
    case FileKind::HostBitcode:
      return searchBitcode(bytes, place);
    case FileKind::BareImage:
      found.push_back({{.contents = bytes}, place.member});
      break;
    case FileKind::Other:
      break;
    }
    return Error::success();
  }

  std::vector<FoundImage> found;

private:
  Error searchArchive(MemoryBufferRef file, const FoundImage &place, unsigned depth) {
    if (depth == deepestArchive)
      return failure("archives are nested more than " + Twine(deepestArchive) + " deep");
    return forEachMember(
        file, [&](const ArchiveMember &member) { return searchMember(member, place, depth); });
  }

  Error searchMember(const ArchiveMember &member, FoundImage place, unsigned depth) {
    Expected<MemoryBufferRef> file = member.read(storage);
    if (!file)
      return file.takeError();
    StringRef name = file->getBufferIdentifier();
    place.member += (place.member.empty() ? "" : "/") + name.str();
    Error error = searchFile(*file, place, depth + 1);
    return error ? createFileError(name, std::move(error)) : Error::success();
  }

  Error searchBitcode(StringRef bytes, const FoundImage &place) {
    return visitModule(bytes, [&](Module &module) -> Error {
      for (const ImageSection &section : findImageSections(module))
        if (Error error = searchContainers(section.contents.copy(storage), section.name, place))
          return error;
      return Error::success();
    });
  }

  Error searchElf(StringRef bytes, const FoundImage &place) {
    Expected<std::vector<ImageSection>> sections = findImageSections(bytes);
    if (!sections)
      return sections.takeError();
    for (const ImageSection &section : *sections) {
      if (section.entry)
        found.push_back({*section.entry, place.member, section.name.str(), "bundled object"});
      else if (Error error = searchContainers(section.contents, section.name, place))
        return error;
    }
    return Error::success();
  }

  Error searchContainers(StringRef bytes, StringRef section, const FoundImage &place) {
    Expected<std::vector<Container>> containers = readContainers(bytes, storage);
    if (!containers)
      return containers.takeError();
    for (const Container &container : *containers)
      for (const DeviceImage &image : container.images)
        if (!isHostEntry(image))
          found.push_back({image, place.member, section.str(), container.formatName()});
    return Error::success();
  }

  BumpPtrAllocator &storage;
};

} // namespace

FileKind classifyFile(StringRef bytes) {
  if (isContainer(bytes))
    return FileKind::Containers;
  if (isElf(bytes)) {
    uint64_t machine =
        readLittleEndian(bytes, offsetof(ELF::Elf64_Ehdr, e_machine), sizeof(ELF::Elf64_Half));
    return machine == ELF::EM_AMDGPU || machine == ELF::EM_CUDA ? FileKind::BareImage
                                                                : FileKind::HostElf;
  }
  file_magic magic = identify_magic(bytes);
  if (magic == file_magic::bitcode)
    return isGpuBitcode(bytes) ? FileKind::BareImage : FileKind::HostBitcode;
  return magic == file_magic::archive ? FileKind::Archive : FileKind::Other;
}

Expected<std::vector<FoundImage>> findImages(MemoryBufferRef file, BumpPtrAllocator &storage) {
  Finder finder(storage);
  if (Error error = finder.searchFile(file, {}, 0))
    return createFileError(file.getBufferIdentifier(), std::move(error));
  return std::move(finder.found);
}

} // namespace offlink
