#include "host/package/FindImages.h"

#include "host/package/Bitcode.h"
#include "host/package/Carriers.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ELF.h"

using namespace llvm;
using object::ELF64LEFile;

namespace offlink::host {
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
    case FileKind::Carriers:
      return searchCarriers(bytes, "", place);
    case FileKind::HostElf:
      return searchElf(bytes, place);
    case FileKind::HostBitcode:
      return forEachCarrierVariable(bytes, [&](StringRef section, StringRef contents) {
        return searchCarriers(contents.copy(storage), section, place);
      });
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
      return createStringError("archives are nested more than " + Twine(deepestArchive) + " deep");
    auto archive = object::Archive::create(file);
    if (!archive)
      return archive.takeError();
    Error walk = Error::success();
    for (const object::Archive::Child &child : (*archive)->children(walk))
      if (Error error = searchMember(child, file.getBuffer(), place, depth))
        return joinErrors(std::move(error), std::move(walk));
    return walk;
  }

  Error searchMember(const object::Archive::Child &child, StringRef archive, FoundImage place,
                     unsigned depth) {
    Expected<MemoryBufferRef> member = child.getMemoryBufferRef();
    if (!member)
      return member.takeError();
    StringRef name = member->getBufferIdentifier(), bytes = member->getBuffer();
    if (child.getParent()->isThin())
      bytes = bytes.copy(storage);
    else if (bytes.end() > archive.end())
      return createStringError("the archive is cut short");
    place.member += (place.member.empty() ? "" : "/") + name.str();
    Error error = searchFile({bytes, name}, place, depth + 1);
    return error ? createFileError(name, std::move(error)) : Error::success();
  }

  Error searchElf(StringRef bytes, const FoundImage &place) {
    Expected<std::vector<ImageSection>> sections = findImageSections(bytes);
    if (!sections)
      return sections.takeError();
    for (const ImageSection &section : *sections) {
      if (section.entry)
        found.push_back({*section.entry, place.member, section.name.str(), "bundled object"});
      else if (Error error = searchCarriers(section.contents, section.name, place))
        return error;
    }
    return Error::success();
  }

  Error searchCarriers(StringRef bytes, StringRef section, const FoundImage &place) {
    Expected<std::vector<Carrier>> carriers = readCarriers(bytes, storage);
    if (!carriers)
      return carriers.takeError();
    for (const Carrier &carrier : *carriers)
      for (const DeviceImage &image : carrier.images)
        if (!isHostEntry(image))
          found.push_back({image, place.member, section.str(), carrier.formatName()});
    return Error::success();
  }

  BumpPtrAllocator &storage;
};

} // namespace

FileKind classifyFile(StringRef bytes) {
  if (isCarrier(bytes))
    return FileKind::Carriers;
  if (bytes.starts_with(ELF::ElfMagic)) {
    StringRef field = bytes.substr(offsetof(ELF::Elf64_Ehdr, e_machine), sizeof(ELF::Elf64_Half));
    unsigned machine = field.size() == 2 ? support::endian::read16le(field.data()) : 0;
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

Expected<std::vector<ImageSection>> findImageSections(StringRef bytes) {
  if (object::getElfArchType(bytes) !=
      std::pair<unsigned char, unsigned char>(ELF::ELFCLASS64, ELF::ELFDATA2LSB))
    return createStringError("not a 64-bit little-endian ELF file");
  Expected<ELF64LEFile> file = ELF64LEFile::create(bytes);
  if (!file)
    return file.takeError();
  auto sections = file->sections();
  if (!sections)
    return sections.takeError();

  std::vector<ImageSection> found;
  for (const ELF64LEFile::Elf_Shdr &section : *sections) {
    Expected<StringRef> name = file->getSectionName(section);
    if (!name)
      return name.takeError();
    StringRef id = *name;
    bool isEntry = id.consume_front(bundleMagic);
    bool holdsBytes =
        section.sh_type == ELF::SHT_PROGBITS || section.sh_type == ELF::SHT_LLVM_OFFLOADING;
    if (!holdsBytes ||
        !(isEntry || isCarrierSection(*name) || section.sh_type == ELF::SHT_LLVM_OFFLOADING))
      continue;
    Expected<ArrayRef<uint8_t>> contents = file->getSectionContents(section);
    if (!contents)
      return contents.takeError();
    ImageSection image{*name, toStringRef(*contents),
                       (section.sh_flags & ELF::SHF_ALLOC) &&
                           !(section.sh_flags & ELF::SHF_EXCLUDE),
                       size_t(reinterpret_cast<const char *>(&section.sh_size) - bytes.data())};
    if (isEntry)
      image.entry = describeBundleEntry(id, image.contents);
    if (!isEntry || !isHostEntry(*image.entry))
      found.push_back(image);
  }
  return found;
}

std::vector<std::string> thinMemberPaths(MemoryBufferRef file) {
  std::vector<std::string> paths;
  auto archive = expectedToOptional(object::Archive::create(file));
  if (!archive || !(*archive)->isThin())
    return paths;
  // findImages reports what is wrong with an archive.
  Error walk = Error::success();
  for (const object::Archive::Child &child : (*archive)->children(walk))
    paths.push_back(expectedToOptional(child.getFullName()).value_or(""));
  consumeError(std::move(walk));
  return paths;
}

} // namespace offlink::host
