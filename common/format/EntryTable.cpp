#include "common/format/EntryTable.h"

#include "common/Errors.h"
#include "common/LlvmRelease.h"
#include "common/abi/EntryLayout.h"
#include "common/format/Numbers.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

#include <map>

using namespace llvm;

namespace offlink {
namespace {

struct EntryField {
  /// The field's offset in bytes, and its position in the IR structure.
  unsigned offset, index;
};

struct EntryLayout {
  unsigned bytes;
  EntryField size, flags, kind;
};

constexpr EntryLayout wideLayout = {sizeof(WideEntry),
                                    {offsetof(WideEntry, size), 6},
                                    {offsetof(WideEntry, flags), 3},
                                    {offsetof(WideEntry, kind), 2}};
constexpr EntryLayout narrowLayout = {
    sizeof(NarrowEntry), {offsetof(NarrowEntry, size), 2}, {offsetof(NarrowEntry, flags), 3}};
constexpr EntryLayout entryLayout = release::hasWideEntries ? wideLayout : narrowLayout;
static_assert(release::decodeKind(openMPKindNumber) == OffloadKind::OpenMP);

OffloadKind kindOfEntrySection(StringRef section) {
  for (OffloadKind kind : runtimeKinds)
    if (section == release::perKindEntrySection(kind))
      return kind;
  return OffloadKind::None;
}

/// Whether `section` is an entry table of this release. A table of another release sets
/// `isForeign`.
bool isOwnEntryTable(StringRef section, EntryTable &found) {
  bool isShared = section == release::sharedEntrySection;
  if (!isShared && kindOfEntrySection(section) == OffloadKind::None)
    return false;
  found.isForeign |= isShared != release::hasSharedEntryTable;
  return isShared == release::hasSharedEntryTable;
}

OffloadEntry makeEntry(StringRef symbol, StringRef section,
                       function_ref<uint64_t(EntryField, unsigned bytes)> read) {
  OffloadKind kind = release::hasSharedEntryTable ? release::decodeKind(read(entryLayout.kind, 2))
                                                  : kindOfEntrySection(section);
  return {kind, symbol.str(), read(entryLayout.size, 8),
          static_cast<uint32_t>(read(entryLayout.flags, 4))};
}

class ElfEntryReader {
public:
  ElfEntryReader(const ElfFile &file, EntryTable &found) : file(file), found(found) {}

  Error read() {
    if (Error error = forEachSection(file, [&](const ElfSection &one) { return noteSection(one); }))
      return error;
    return symbolTable && !entryTables.empty() ? readEntrySymbols() : Error::success();
  }

private:
  Error noteSection(const ElfSection &section) {
    Expected<StringRef> contents = section.contents();
    if (!contents)
      return contents.takeError();
    if (section.header.sh_type == ELF::SHT_SYMTAB)
      symbolTable = &section.header;
    else if (section.header.sh_type == ELF::SHT_SYMTAB_SHNDX)
      wideIndices = {reinterpret_cast<const ElfFile::Elf_Word *>(contents->data()),
                     contents->size() / sizeof(ElfFile::Elf_Word)};
    else if (!contents->empty() && isOwnEntryTable(section.name, found))
      entryTables[section.index] = {section.name, *contents};
    return Error::success();
  }

  /// Every entry has a symbol that ends in its device name, which saves following relocations.
  Error readEntrySymbols() {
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
        return failure("damaged table of offload entries");
      found.entries.push_back(makeEntry(*name, table->second.name, [&](auto field, unsigned size) {
        return readLittleEndian(bytes, field.offset, size);
      }));
    }
    return Error::success();
  }

  struct TableSection {
    StringRef name, contents;
  };

  const ElfFile &file;
  EntryTable &found;
  const ElfFile::Elf_Shdr *symbolTable = nullptr;
  ArrayRef<ElfFile::Elf_Word> wideIndices;
  std::map<size_t, TableSection> entryTables;
};

} // namespace

StringRef OffloadEntry::deviceName() const { return StringRef(symbol).substr(entryPrefix.size()); }

Error readEntries(const ElfFile &file, EntryTable &table) {
  return ElfEntryReader(file, table).read();
}

void readEntries(const Module &module, EntryTable &table) {
  for (const GlobalVariable &variable : module.globals()) {
    if (!variable.hasInitializer() || !variable.getName().starts_with(entryPrefix) ||
        !isOwnEntryTable(variable.getSection(), table))
      continue;
    auto readField = [&](EntryField field, unsigned) -> uint64_t {
      const auto *number = dyn_cast_or_null<ConstantInt>(
          variable.getInitializer()->getAggregateElement(field.index));
      return number ? number->getLimitedValue() : 0;
    };
    table.entries.push_back(makeEntry(variable.getName(), variable.getSection(), readField));
  }
}

} // namespace offlink
