#include "common/format/ImageSections.h"

#include "common/format/Bundle.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace offlink {
namespace {

/// A "-r" link adds a suffix to the name of a fat binary's section, and a large link a prefix.
bool isContainerSection(std::string_view name) {
  return name == "__nv_relfatbin" || any_of(runtimeKinds, [&](OffloadKind kind) {
           return name.find(fatBinarySection(kind)) != std::string_view::npos;
         });
}

Error addIfImageSection(const ElfSection &section, std::vector<ImageSection> &found) {
  const ElfFile::Elf_Shdr &header = section.header;
  bool hasOffloadingType = header.sh_type == ELF::SHT_LLVM_OFFLOADING;
  StringRef bundleId = section.name;
  bool isEntry = bundleId.consume_front(bundleMagic);
  if (!hasOffloadingType &&
      !(header.sh_type == ELF::SHT_PROGBITS && (isEntry || isContainerSection(section.name))))
    return Error::success();

  ImageSection image{.name = section.name};
  if (Error error = section.contents().moveInto(image.contents))
    return error;
  image.isLoaded = (header.sh_flags & ELF::SHF_ALLOC) && !(header.sh_flags & ELF::SHF_EXCLUDE);
  // A loaded section holds finished images, which an earlier "-r" link has registered.
  image.isLinkInput = !image.isLoaded && (hasOffloadingType || section.name == imageSection);
  image.sizeField = reinterpret_cast<const uint8_t *>(&header.sh_size) - section.file.base();
  if (isEntry)
    image.entry = describeBundleEntry(bundleId, image.contents);
  if (!isEntry || !isHostEntry(*image.entry))
    found.push_back(image);
  return Error::success();
}

} // namespace

StringRef fatBinarySection(OffloadKind kind) {
  if (kind == OffloadKind::OpenMP)
    return imageSection;
  return kind == OffloadKind::Hip ? ".hip_fatbin" : ".nv_fatbin";
}

Expected<std::vector<ImageSection>> findImageSections(StringRef elf) {
  if (!isElf64(elf))
    return notElf64();
  Expected<ElfFile> file = ElfFile::create(elf);
  if (!file)
    return file.takeError();
  std::vector<ImageSection> found;
  if (Error error = forEachSection(
          *file, [&](const ElfSection &section) { return addIfImageSection(section, found); }))
    return error;
  return found;
}

std::vector<ImageSection> findImageSections(Module &module) {
  std::vector<ImageSection> found;
  for (GlobalVariable &variable : module.globals()) {
    StringRef name = variable.getSection();
    if (!variable.hasInitializer() || !isContainerSection(name))
      continue;
    if (const auto *data = dyn_cast<ConstantDataSequential>(variable.getInitializer()))
      found.push_back({.name = name,
                       .contents = data->getRawDataValues(),
                       .isLinkInput = name == imageSection,
                       .variable = &variable});
  }
  return found;
}

} // namespace offlink
