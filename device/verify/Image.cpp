#include "device/verify/Image.h"

#include "common/abi/Amdgpu.h"
#include "common/abi/TargetId.h"
#include "common/format/ImageDescription.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offlink::device::verify {
namespace {

using Header = ElfFile::Elf_Shdr;
using Symbol = ElfFile::Elf_Sym;

/// Of items that begin together, the longest comes first. Names decide between aliases.
template <class T> void sortByAddress(std::vector<T> &items) {
  auto rank = [](const T &item) {
    StringRef name;
    if constexpr (std::is_same_v<T, Function>)
      name = item.name;
    return std::tuple(item.range.begin, ~item.range.end, name);
  };
  sort(items, [&](const T &a, const T &b) { return rank(a) < rank(b); });
}

class Reader {
public:
  Reader(const ElfFile &file, StringRef bytes) : file(file), bytes(bytes) {}

  Expected<Image> read() && {
    image.version = file.getHeader().e_ident[ELF::EI_ABIVERSION] + 2;
    image.isForHsa = file.getHeader().e_ident[ELF::EI_OSABI] == ELF::ELFOSABI_AMDGPU_HSA;
    if (Error error = file.sections().moveInto(headers))
      return error;
    if (Error error = readSections())
      return error;
    for (const Header &header : headers)
      if (Error error = readTable(header))
        return error;
    sort(image.relocations, [](auto &a, auto &b) { return a.place < b.place; });
    delimitFunctions();
    mergeVariables();
    connectKernels();
    if (Error error = findProcessor())
      return error;
    return std::move(image);
  }

private:
  Error readSections() {
    Expected<StringRef> names = file.getSectionStringTable(headers);
    if (!names)
      return names.takeError();
    // Sections that share bytes would let a small file ask for any amount of work.
    uint64_t bytesLeft = bytes.size();
    for (const Header &header : headers) {
      ArrayRef<uint8_t> contents;
      if (header.sh_type != ELF::SHT_NOBITS && header.sh_type != ELF::SHT_NULL)
        if (Error error = file.getSectionContents(header).moveInto(contents))
          return error;
      if (contents.size() > bytesLeft || header.sh_addr + header.sh_size < header.sh_addr)
        return failure("its sections overlap");
      bytesLeft -= contents.size();
      if (!(header.sh_flags & ELF::SHF_ALLOC) || !header.sh_size)
        continue;
      Expected<StringRef> name = file.getSectionName(header, *names);
      if (!name)
        return name.takeError();
      bool onlyLoaderWrites = *name == ".got" || name->starts_with(".data.rel.ro") ||
                              header.sh_type == ELF::SHT_INIT_ARRAY ||
                              header.sh_type == ELF::SHT_FINI_ARRAY;
      image.sections.push_back({{header.sh_addr, header.sh_addr + header.sh_size},
                                toStringRef(contents),
                                header.sh_type,
                                (header.sh_flags & ELF::SHF_EXECINSTR) != 0,
                                (header.sh_flags & ELF::SHF_WRITE) && !onlyLoaderWrites});
    }
    sortByAddress(image.sections);
    return Error::success();
  }

  Error readTable(const Header &header) {
    if (header.sh_type == ELF::SHT_SYMTAB || header.sh_type == ELF::SHT_DYNSYM)
      return readSymbols(header);
    if (header.sh_type == ELF::SHT_RELA && (header.sh_flags & ELF::SHF_ALLOC))
      return readRelocations(header);
    if (header.sh_type != ELF::SHT_NOTE)
      return Error::success();
    Expected<std::vector<StringRef>> documents = findMetadataNotes(file, header);
    if (!documents)
      return documents.takeError();
    for (StringRef document : *documents)
      if (Error error = readMetadata(document, image.notes.emplace_back()))
        return error;
    return Error::success();
  }

  /// The rest of the section that holds `address`.
  StringRef bytesFrom(uint64_t address) const {
    uint32_t index = indexAt(image.sections, address);
    return index == none
               ? ""
               : image.sections[index].bytes.substr(address - image.sections[index].range.begin);
  }

  Error readSymbols(const Header &table) {
    bool isDynamic = table.sh_type == ELF::SHT_DYNSYM;
    image.hasSymbolTable |= !isDynamic;
    Expected<StringRef> names = file.getStringTableForSymtab(table, headers);
    if (!names)
      return names.takeError();
    auto symbols = file.symbols(&table);
    if (!symbols)
      return symbols.takeError();
    for (const Symbol &symbol : *symbols) {
      uint32_t section = indexAt(image.sections, symbol.st_value);
      if (symbol.isUndefined() || symbol.isAbsolute() || section == none)
        continue;
      Expected<StringRef> name = symbol.getName(*names);
      if (!name)
        return name.takeError();
      uint64_t room = image.sections[section].range.end - symbol.st_value;
      Range range{symbol.st_value, symbol.st_value + std::min<uint64_t>(symbol.st_size, room)};
      if (symbol.getType() == ELF::STT_OBJECT && symbol.st_size)
        image.variables.push_back({range, isDynamic});
      if (isDynamic)
        continue;
      if (symbol.getType() == ELF::STT_FUNC && image.sections[section].isCode)
        image.functions.push_back({range, *name});
      else if (symbol.getType() == ELF::STT_OBJECT && name->consume_back(amdgpu::descriptorSuffix))
        addKernel(*name, symbol.st_value);
    }
    return Error::success();
  }

  void addKernel(StringRef name, uint64_t address) {
    Kernel kernel{.name = name, .descriptorAddress = address};
    StringRef contents = bytesFrom(address);
    if (contents.size() < sizeof kernel.descriptor)
      return;
    memcpy(&kernel.descriptor, contents.data(), sizeof kernel.descriptor);
    kernel.entry = address + kernel.descriptor.kernel_code_entry_byte_offset;
    image.kernels.push_back(std::move(kernel));
  }

  Error readRelocations(const Header &table) {
    auto entries = file.relas(table);
    if (!entries)
      return entries.takeError();
    for (const ElfFile::Elf_Rela &entry : *entries) {
      Relocation relocation{entry.r_offset, uint64_t(entry.r_addend), entry.getType(false)};
      if (entry.getSymbol(false))
        if (Error error = addSymbol(table, entry.getSymbol(false), relocation))
          return error;
      image.relocations.push_back(relocation);
    }
    return Error::success();
  }

  Error addSymbol(const Header &table, uint32_t index, Relocation &relocation) const {
    if (table.sh_link >= headers.size())
      return failure("its relocations have no symbol table");
    Expected<const Symbol *> symbol = file.getSymbol(&headers[table.sh_link], index);
    if (!symbol)
      return symbol.takeError();
    relocation.target += (*symbol)->st_value;
    if (!(*symbol)->isUndefined())
      return Error::success();
    Expected<StringRef> names = file.getStringTableForSymtab(headers[table.sh_link], headers);
    return names ? (*symbol)->getName(*names).moveInto(relocation.undefined) : names.takeError();
  }

  /// Aliases become one function. One without a size, as in assembly, lasts until the next.
  void delimitFunctions() {
    std::vector<Function> &functions = image.functions;
    sortByAddress(functions);
    functions.erase(
        unique(functions, [](auto &a, auto &b) { return a.range.begin == b.range.begin; }),
        functions.end());
    for (auto [index, function] : enumerate(functions)) {
      Range &range = function.range;
      function.bytes = bytesFrom(range.begin);
      if (range.end != range.begin)
        function.bytes = function.bytes.take_front(range.end - range.begin);
      if (index + 1 < functions.size())
        function.bytes = function.bytes.take_front(functions[index + 1].range.begin - range.begin);
      range.end = range.begin + function.bytes.size();
    }
  }

  void mergeVariables() {
    sortByAddress(image.variables);
    std::vector<Variable> merged;
    for (const Variable &variable : image.variables) {
      if (merged.empty() || !merged.back().range.contains(variable.range.begin))
        merged.push_back(variable);
      merged.back().range.end = std::max(merged.back().range.end, variable.range.end);
      merged.back().isExported |= variable.isExported;
    }
    image.variables = std::move(merged);
  }

  void connectKernels() {
    DenseMap<StringRef, Kernel *> byName;
    size_t narrow = 0;
    for (auto [index, kernel] : enumerate(image.kernels)) {
      byName.try_emplace(kernel.name, &kernel);
      narrow += kernel.waveSize() == 32;
      image.hasWaveStack |=
          kernel.has(amdhsa::KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER);
      uint32_t function = indexAt(image.functions, kernel.entry);
      if (function != none && image.functions[function].range.begin == kernel.entry) {
        kernel.function = function;
        image.functions[function].kernel = index;
      }
    }
    image.waveSize = 2 * narrow > image.kernels.size() ? 32 : 64;
    for (const Metadata &note : image.notes)
      for (const KernelMetadata &entry : note.kernels)
        if (StringRef name = entry.descriptor; name.consume_back(amdgpu::descriptorSuffix))
          if (Kernel *kernel = byName.lookup(name))
            kernel->metadata.push_back(entry);
  }

  Error findProcessor() {
    StringRef target = image.notes.empty() ? "" : image.notes.front().target;
    std::string arch = target.substr(target.find(amdProcessorPrefix)).str();
    if (arch.empty()) {
      Expected<ImageDescription> description = describeElf(bytes);
      if (!description)
        return description.takeError();
      arch = description->arch;
    }
    image.processorName = StringRef(arch).split(':').first;
    image.processor = Processor::find(image.processorName);
    return Error::success();
  }

  const ElfFile &file;
  StringRef bytes;
  ArrayRef<Header> headers;
  Image image;
};

} // namespace

Expected<Image> readImage(StringRef bytes) {
  Expected<ElfFile> file = ElfFile::create(bytes);
  if (!file)
    return file.takeError();
  return Reader(*file, bytes).read();
}

} // namespace offlink::device::verify
