#include "common/format/Elf.h"

#include "common/Errors.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offlink {

bool isElf64(StringRef bytes) {
  return isElf(bytes) && object::getElfArchType(bytes) == std::pair<unsigned char, unsigned char>(
                                                              ELF::ELFCLASS64, ELF::ELFDATA2LSB);
}

Error notElf64() { return failure("not a 64-bit little-endian ELF file"); }

Expected<StringRef> ElfSection::contents() const {
  Expected<ArrayRef<uint8_t>> bytes = file.getSectionContents(header);
  if (!bytes)
    return bytes.takeError();
  return toStringRef(*bytes);
}

Error forEachSection(const ElfFile &file, function_ref<Error(const ElfSection &)> visit) {
  auto headers = file.sections();
  if (!headers)
    return headers.takeError();
  Expected<StringRef> names = file.getSectionStringTable(*headers);
  if (!names)
    return names.takeError();
  for (const auto &[index, header] : enumerate(*headers)) {
    if (header.sh_type == ELF::SHT_NOBITS || header.sh_type == ELF::SHT_NULL)
      continue;
    Expected<StringRef> name = file.getSectionName(header, *names);
    if (!name)
      return name.takeError();
    if (Error error = visit({file, header, index, *name}))
      return error;
  }
  return Error::success();
}

bool hasSection(const ElfFile &file, StringRef name) {
  bool found = false;
  consumeError(forEachSection(file, [&](const ElfSection &section) {
    found |= StringRef(section.name) == name && section.header.sh_size != 0;
    return Error::success();
  }));
  return found;
}

} // namespace offlink
