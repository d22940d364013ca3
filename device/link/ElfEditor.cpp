#include "device/link/ElfEditor.h"

#include "common/Errors.h"
#include "common/abi/Amdgpu.h"
#include "common/abi/KernelName.h"

#include "llvm/Support/EndianStream.h"

using namespace llvm;

namespace offlink::device {
namespace {

using amdgpu::noteOwner;
constexpr uint64_t tailAlignment = 8;

/// The file's bytes are the editor's own; LLVM's reader only hands them out as constant.
template <class T> MutableArrayRef<T> editable(ArrayRef<T> items) {
  return {const_cast<T *>(items.data()), items.size()};
}

void padTo(std::string &bytes, uint64_t alignment) {
  bytes.resize(alignTo(bytes.size(), alignment));
}

} // namespace

Expected<ElfEditor> ElfEditor::open(std::string &bytes) {
  Expected<object::ELFFile<Elf>> file = object::ELFFile<Elf>::create(bytes);
  if (!file)
    return file.takeError();
  if (file->getHeader().e_machine != ELF::EM_AMDGPU)
    return failure("it is not an AMDGPU object");
  Expected<Elf::ShdrRange> sections = file->sections();
  if (!sections)
    return sections.takeError();
  ElfEditor editor(bytes);
  editor.sections = editable(*sections);
  // A linked image may be stripped, but the loader finds its kernels among the dynamic symbols.
  uint32_t tableType = file->getHeader().e_type == ELF::ET_REL ? ELF::SHT_SYMTAB : ELF::SHT_DYNSYM;
  for (Elf::Shdr &section : editor.sections) {
    Expected<StringRef> name = file->getSectionName(section);
    if (!name)
      return name.takeError();
    editor.sectionByName.try_emplace(*name, &section);
    if (*name == ".text")
      editor.codeSection = &section;
    if (*name == ".debug_abbrev")
      editor.abbreviations = &section;
    if (Error error = section.sh_type == tableType       ? editor.readSymbols(*file, section)
                      : section.sh_type == ELF::SHT_NOTE ? editor.readNotes(*file, section)
                                                         : Error::success())
      return error;
  }
  return editor;
}

Error ElfEditor::readSymbols(const object::ELFFile<Elf> &file, Elf::Shdr &table) {
  Elf::SymRange found;
  if (Error error = joinErrors(file.symbols(&table).moveInto(found),
                               file.getStringTableForSymtab(table).moveInto(names)))
    return error;
  symbols = editable(found);
  nameSection = &sections[table.sh_link];
  for (const Elf::Sym &symbol : symbols) {
    Expected<StringRef> name = symbol.getName(names);
    if (!name)
      return name.takeError();
    if (symbol.isUndefined() || symbol.st_size != sizeof(amdhsa::kernel_descriptor_t) ||
        symbol.st_shndx >= sections.size() || !name->consume_back(amdgpu::descriptorSuffix))
      continue;
    const Elf::Shdr &section = sections[symbol.st_shndx];
    uint64_t offset = section.sh_offset + (symbol.st_value - section.sh_addr);
    if (offset > bytes->size() - sizeof(amdhsa::kernel_descriptor_t) ||
        offset % alignof(amdhsa::kernel_descriptor_t))
      return failure("the descriptor of " + demangled(*name) + " is misplaced");
    descriptors[*name] = reinterpret_cast<amdhsa::kernel_descriptor_t *>(bytes->data() + offset);
  }
  return Error::success();
}

Error ElfEditor::readNotes(const object::ELFFile<Elf> &file, Elf::Shdr &section) {
  Error error = Error::success();
  for (Elf::Note note : file.notes(section, error))
    if (note.getName() == noteOwner && note.getType() == ELF::NT_AMDGPU_METADATA) {
      documents.push_back(note.getDescAsStringRef(4));
      metadataSections.push_back(&section);
    }
  return error;
}

void ElfEditor::moveToEnd(Elf::Shdr &section, StringRef contents) {
  padTo(tail, tailAlignment);
  section.sh_offset = alignTo(bytes->size(), tailAlignment) + tail.size();
  section.sh_size = contents.size();
  tail += contents;
}

void ElfEditor::replaceMetadata(std::optional<StringRef> document) {
  for (Elf::Shdr *section : metadataSections)
    section->sh_type = ELF::SHT_NULL;
  if (!document || metadataSections.empty())
    return;
  std::string note;
  raw_string_ostream out(note);
  for (uint32_t word : {noteOwner.size() + 1, document->size(), size_t{ELF::NT_AMDGPU_METADATA}})
    support::endian::write(out, word, endianness::little);
  out << noteOwner << '\0';
  padTo(note, 4);
  note += *document;
  padTo(note, 4);
  metadataSections.front()->sh_type = ELF::SHT_NOTE;
  moveToEnd(*metadataSections.front(), note);
}

MutableArrayRef<char> ElfEditor::section(StringRef name) const {
  const Elf::Shdr *found = sectionByName.lookup(name);
  return found ? MutableArrayRef(bytes->data() + found->sh_offset, found->sh_size)
               : MutableArrayRef<char>();
}

void ElfEditor::replaceSection(StringRef name, StringRef contents,
                               function_ref<uint64_t(uint64_t)> move) {
  Elf::Shdr &replaced = *sectionByName.at(name);
  size_t index = &replaced - sections.data();
  for (const Elf::Shdr &table : sections) {
    if (table.sh_type != ELF::SHT_RELA)
      continue;
    for (Elf::Rela &relocation :
         MutableArrayRef(reinterpret_cast<Elf::Rela *>(bytes->data() + table.sh_offset),
                         table.sh_size / sizeof(Elf::Rela))) {
      if (table.sh_info == index)
        relocation.r_offset = move(relocation.r_offset);
      if (const Elf::Sym &target = symbols[relocation.getSymbol(false)]; target.st_shndx == index)
        relocation.r_addend = static_cast<int64_t>(move(target.st_value + relocation.r_addend) -
                                                   move(target.st_value));
    }
  }
  for (Elf::Sym &symbol : symbols)
    if (symbol.st_shndx == index)
      symbol.st_value = move(symbol.st_value);
  moveToEnd(replaced, contents);
}

void ElfEditor::renameSymbols(const Renaming &renaming) {
  if (renaming.from.empty())
    return;
  std::string table = names.str();
  for (Elf::Sym &symbol : symbols)
    if (StringRef name = cantFail(symbol.getName(names)); name.contains(renaming.from)) {
      symbol.st_name = table.size();
      table += renaming.apply(name) + '\0';
    }
  moveToEnd(*nameSection, table);
}

void ElfEditor::hideUndefinedWeakSymbols(function_ref<bool(StringRef)> undefined) {
  for (Elf::Sym &symbol : symbols)
    if (symbol.isUndefined() && symbol.getBinding() == ELF::STB_WEAK &&
        undefined(cantFail(symbol.getName(names))))
      symbol.setVisibility(ELF::STV_HIDDEN);
}

void ElfEditor::shareAbbreviations() {
  if (!abbreviations || abbreviations->sh_flags != 0 || abbreviations->sh_size == 0)
    return;
  abbreviations->sh_flags = ELF::SHF_MERGE;
  abbreviations->sh_entsize = abbreviations->sh_size;
}

void ElfEditor::trimCodePadding() {
  if (!codeSection)
    return;
  uint64_t end = 0;
  for (const Elf::Sym &symbol : symbols)
    if (symbol.st_shndx == codeSection - sections.data())
      end = std::max<uint64_t>(end, symbol.st_value + symbol.st_size);
  codeSection->sh_size = end;
}

void ElfEditor::finish() {
  padTo(*bytes, tailAlignment);
  *bytes += tail;
}

} // namespace offlink::device
