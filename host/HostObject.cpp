#include "host/HostObject.h"

#include "common/LlvmRelease.h"
#include "host/Bundle.h"
#include "host/Symbols.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/DataExtractor.h"

#include <map>

using namespace llvm;
using object::ELF64LEFile;

namespace offlink::host {
namespace {

struct EntryField {
  /// In bytes, and among the members of the IR structure.
  unsigned offset, index;
};

struct EntryLayout {
  unsigned bytes;
  EntryField size, flags, kind;
};

constexpr EntryLayout entryLayout = release::hasSharedEntryTable
                                        ? EntryLayout{56, {32, 6}, {12, 3}, {10, 2}}
                                        : EntryLayout{32, {16, 2}, {24, 3}, {}};

OffloadKind kindOfEntrySection(StringRef section) {
  for (OffloadKind kind : {OffloadKind::OpenMP, OffloadKind::Cuda, OffloadKind::Hip})
    if (section == release::perKindEntrySection(kind))
      return kind;
  return OffloadKind::None;
}

/// Whether `section` is an entry table of this release. Notes in `found` one of another.
bool isOwnEntryTable(StringRef section, OffloadContents &found) {
  bool isShared = section == release::sharedEntrySection;
  if (!isShared && kindOfEntrySection(section) == OffloadKind::None)
    return false;
  found.hasForeignEntries |= isShared != release::hasSharedEntryTable;
  return isShared == release::hasSharedEntryTable;
}

OffloadEntry makeEntry(StringRef symbol, StringRef section,
                       function_ref<uint64_t(EntryField, unsigned bytes)> read) {
  OffloadKind kind = release::hasSharedEntryTable ? decodeKind(read(entryLayout.kind, 2))
                                                  : kindOfEntrySection(section);
  return {kind, symbol.str(), read(entryLayout.size, 8),
          static_cast<uint32_t>(read(entryLayout.flags, 4))};
}

Error addImages(Expected<std::vector<DeviceImage>> images, std::vector<DeviceImage> &found) {
  if (!images)
    return images.takeError();
  append_range(found, *images);
  return Error::success();
}

using SectionVisitor = function_ref<Error(const ELF64LEFile::Elf_Shdr &, StringRef name,
                                          StringRef contents, size_t index)>;

Error forEachSection(const ELF64LEFile &file, SectionVisitor visit) {
  auto sections = file.sections();
  if (!sections)
    return sections.takeError();
  Expected<StringRef> names = file.getSectionStringTable(*sections);
  if (!names)
    return names.takeError();
  for (const auto &[index, section] : enumerate(*sections)) {
    if (section.sh_type == ELF::SHT_NOBITS || section.sh_type == ELF::SHT_NULL)
      continue;
    Expected<StringRef> name = file.getSectionName(section, *names);
    if (!name)
      return name.takeError();
    Expected<ArrayRef<uint8_t>> contents = file.getSectionContents(section);
    if (!contents)
      return contents.takeError();
    if (Error error = visit(section, *name, toStringRef(*contents), index))
      return error;
  }
  return Error::success();
}

class ElfScanner {
public:
  ElfScanner(const ELF64LEFile &file, OffloadContents &found) : file(file), found(found) {}

  Error scan() {
    auto visit = [&](const auto &...arguments) { return scanSection(arguments...); };
    if (Error error = forEachSection(file, visit))
      return error;
    return symbolTable && !entryTables.empty() ? readEntries() : Error::success();
  }

private:
  Error scanSection(const ELF64LEFile::Elf_Shdr &section, StringRef name, StringRef contents,
                    size_t index) {
    // An allocated section holds finished images, which an earlier "-r" link has registered.
    bool isLinked = (section.sh_flags & ELF::SHF_ALLOC) && !(section.sh_flags & ELF::SHF_EXCLUDE);
    if ((section.sh_type == ELF::SHT_LLVM_OFFLOADING || name == imageSection) && !isLinked)
      return addImages(readOffloadBinaries(contents), found.images);
    if (name.consume_front(bundleMagic)) {
      if (DeviceImage image = describeBundleEntry(name, contents); image.kind == OffloadKind::Hip)
        found.images.push_back(image);
    } else if (section.sh_type == ELF::SHT_SYMTAB) {
      symbolTable = &section;
    } else if (section.sh_type == ELF::SHT_SYMTAB_SHNDX) {
      wideIndices = {reinterpret_cast<const ELF64LEFile::Elf_Word *>(contents.data()),
                     contents.size() / sizeof(ELF64LEFile::Elf_Word)};
    } else if (section.sh_type == ELF::SHT_LLVM_DEPENDENT_LIBRARIES) {
      found.namesLibraries |= !contents.empty();
    } else if (!contents.empty() && isOwnEntryTable(name, found)) {
      entryTables[index] = {name, contents};
    }
    return Error::success();
  }

  /// Every entry has a symbol that ends in its device name, which saves following relocations.
  Error readEntries() {
    Expected<StringRef> names = file.getStringTableForSymtab(*symbolTable);
    if (!names)
      return names.takeError();
    auto symbols = file.symbols(symbolTable);
    if (!symbols)
      return symbols.takeError();
    for (const auto &symbol : *symbols) {
      Expected<uint32_t> index = file.getSectionIndex(symbol, *symbols, wideIndices);
      if (!index)
        return index.takeError();
      auto table = entryTables.find(*index);
      if (table == entryTables.end())
        continue;
      Expected<StringRef> name = symbol.getName(*names);
      if (!name)
        return name.takeError();
      if (!name->starts_with(entryPrefix))
        continue;
      StringRef bytes = table->second.contents.substr(symbol.st_value);
      if (bytes.size() < entryLayout.bytes)
        return createStringError("damaged table of offload entries");
      found.entries.push_back(makeEntry(*name, table->second.name, [&](auto field, unsigned size) {
        uint64_t offset = field.offset;
        return DataExtractor(bytes, true, 8).getUnsigned(&offset, size);
      }));
    }
    return Error::success();
  }

  struct EntryTable {
    StringRef name, contents;
  };

  const ELF64LEFile &file;
  OffloadContents &found;
  const ELF64LEFile::Elf_Shdr *symbolTable = nullptr;
  ArrayRef<ELF64LEFile::Elf_Word> wideIndices;
  std::map<size_t, EntryTable> entryTables;
};

bool isElf64(StringRef bytes) {
  return bytes.starts_with(ELF::ElfMagic) &&
         object::getElfArchType(bytes) ==
             std::pair<unsigned char, unsigned char>(ELF::ELFCLASS64, ELF::ELFDATA2LSB);
}

Error scanElf(StringRef bytes, OffloadContents &found) {
  Expected<ELF64LEFile> file = ELF64LEFile::create(bytes);
  return file ? ElfScanner(*file, found).scan() : file.takeError();
}

Error scanVariable(const GlobalVariable &variable, BumpPtrAllocator &storage,
                   OffloadContents &found) {
  const Constant *value = variable.getInitializer();
  if (variable.getSection() == imageSection) {
    if (const auto *data = dyn_cast<ConstantDataSequential>(value))
      return addImages(readOffloadBinaries(data->getRawDataValues().copy(storage)), found.images);
  } else if (variable.getName().starts_with(entryPrefix) &&
             isOwnEntryTable(variable.getSection(), found)) {
    found.entries.push_back(
        makeEntry(variable.getName(), variable.getSection(), [&](EntryField field, unsigned) {
          const auto *number =
              dyn_cast_or_null<ConstantInt>(value->getAggregateElement(field.index));
          return number ? number->getLimitedValue() : 0;
        }));
  }
  return Error::success();
}

Error scanBitcode(StringRef bytes, BumpPtrAllocator &storage, OffloadContents &found) {
  // Names of globals are plain text in bitcode, so most files need no parsing.
  if (!bytes.contains("llvm.embedded.object") && !bytes.contains(entryPrefix))
    return Error::success();
  if (bitcodeRelease(bytes) > release::major) {
    found.hasForeignEntries = true;
    return Error::success();
  }
  return visitModule(bytes, [&](Module &module) -> Error {
    for (const GlobalVariable &variable : module.globals())
      if (variable.hasInitializer())
        if (Error error = scanVariable(variable, storage, found))
          return error;
    return Error::success();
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
    return isElf64(bytes) ? scanElf(bytes, found) : Error::success();
  case file_magic::bitcode:
    return scanBitcode(bytes, storage, found);
  case file_magic::offload_binary:
    return addImages(readOffloadBinaries(bytes), found.images);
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
    return createStringError("damaged device image: its target is unknown");
  return Error::success();
}

} // namespace

StringRef OffloadEntry::deviceName() const { return StringRef(symbol).substr(entryPrefix.size()); }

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
      if (!symbol.defined && (symbol.name.starts_with("__hip_fatbin") ||
                              symbol.name.starts_with("__hip_gpubin_handle")))
        found.oldDriverSymbols.push_back(std::move(symbol.name));
  return found;
}

Expected<std::vector<DeviceImage>> readLinkedImages(StringRef bytes, BumpPtrAllocator &storage) {
  std::vector<DeviceImage> images;
  if (!isElf64(bytes))
    return images;
  Expected<ELF64LEFile> file = ELF64LEFile::create(bytes);
  if (!file)
    return file.takeError();
  if (Error error = forEachSection(
          *file, [&](const auto &, StringRef name, StringRef contents, size_t) -> Error {
            if (name.contains(imageSection))
              return addImages(readOffloadBinaries(contents), images);
            if (name.ends_with(fatBinarySection(OffloadKind::Hip)))
              return addImages(readBundle(contents, storage), images);
            return Error::success();
          }))
    return error;
  erase_if(images, [](const DeviceImage &image) { return image.contents.empty(); });
  return images;
}

} // namespace offlink::host
