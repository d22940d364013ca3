#include "runtime-stubs/gpu/Image.h"

#include "runtime-stubs/interpreter/Code.h"
#include "runtime-stubs/interpreter/SourceMap.h"

#include "llvm/Object/ELF.h"

using namespace llvm;
using namespace llvm::ELF;

namespace offlink::stubs {

class Image::Loader {
public:
  using File = object::ELF64LEFile;

  Loader(Image &image, const File &file, const Target &target)
      : image(image), file(file), target(target) {}

  Error load() {
    if (Error error = file.program_headers().moveInto(programHeaders))
      return error;
    if (Error error = file.sections().moveInto(sections))
      return error;
    for (auto step : {&Loader::checkTarget, &Loader::mapSegments, &Loader::readNotes,
                      &Loader::readSymbols, &Loader::relocate})
      if (Error error = (this->*step)())
        return error;
    image.sourceMap = std::make_unique<SourceMap>(
        std::string(file.base(), file.base() + file.getBufSize()), base);
    return Error::success();
  }

private:
  Error checkTarget();
  Error mapSegments();
  Error readNotes();
  Error readSymbols();
  Error addSymbol(const File::Elf_Sym &symbol, StringRef name);
  Error relocate();
  Error apply(const File::Elf_Rela &relocation);

  bool isLoaded(uint64_t address, uint64_t size) const {
    return any_of(image.segments, [&](const Region &segment) {
      return segment.contains(address) && size <= segment.bytesFrom(address);
    });
  }

  Image &image;
  const File &file;
  const Target &target;
  File::Elf_Phdr_Range programHeaders;
  File::Elf_Shdr_Range sections;
  File::Elf_Sym_Range dynamicSymbols;
  StringRef dynamicNames;
  uint64_t base = 0;
};

Error Image::Loader::checkTarget() {
  const File::Elf_Ehdr &header = file.getHeader();
  if (header.e_machine != EM_AMDGPU || header.e_type != ET_DYN)
    return createStringError("it is not a linked AMDGPU code object");
  unsigned version = header.e_ident[EI_ABIVERSION] + 2;
  if (version < 4 || version > 6)
    return createStringError("it has code object version " + Twine(version) + ", not 4, 5 or 6");
  TargetId id = TargetId::ofElfFlags(header.e_flags);
  target.settle(id);
  if (!target.runs(id))
    return createStringError("it was not built for " + target.explainMismatch(id));
  return Error::success();
}

Error Image::Loader::mapSegments() {
  auto loads = make_filter_range(programHeaders, [](const File::Elf_Phdr &header) {
    return header.p_type == PT_LOAD && header.p_memsz != 0;
  });
  uint64_t end = 0, alignment = Memory::pageSize;
  for (const File::Elf_Phdr &load : loads) {
    if (load.p_filesz > load.p_memsz || load.p_offset > file.getBufSize() ||
        load.p_filesz > file.getBufSize() - load.p_offset ||
        std::max({load.p_vaddr + 0, load.p_memsz + 0, load.p_align + 0}) > Memory::capacity)
      return createStringError("one of its segments is damaged");
    end = std::max<uint64_t>(end, load.p_vaddr + load.p_memsz);
    alignment = std::max<uint64_t>(alignment, load.p_align);
  }

  std::error_code failure;
  image.mapping = sys::OwningMemoryBlock(sys::Memory::allocateMappedMemory(
      end + alignment, nullptr, sys::Memory::MF_READ | sys::Memory::MF_WRITE, failure));
  if (failure)
    return errorCodeToError(failure);
  base = alignTo(addressOf(image.mapping.base()), alignment);
  for (const File::Elf_Phdr &load : loads) {
    Region segment = {base + load.p_vaddr, load.p_memsz,
                      load.p_flags & PF_W ? MemoryKind::Image : MemoryKind::ReadOnlyImage};
    std::memcpy(pointerTo(segment.begin), file.base() + load.p_offset, load.p_filesz);
    image.memory.attach(image.segments.emplace_back(segment));
    if (load.p_flags & PF_X)
      image.text = {segment.begin, load.p_filesz};
  }
  return Error::success();
}

Error Image::Loader::readNotes() {
  for (const File::Elf_Phdr &header : programHeaders) {
    if (header.p_type != PT_NOTE)
      continue;
    Error damage = Error::success();
    for (const File::Elf_Note &note : file.notes(header, damage))
      if (note.getName() == "AMDGPU" && note.getType() == NT_AMDGPU_METADATA)
        if (Error error = image.notes.addNote(note.getDescAsStringRef(4)))
          return joinErrors(std::move(damage), std::move(error));
    if (damage)
      return damage;
  }
  return Error::success();
}

Error Image::Loader::addSymbol(const File::Elf_Sym &symbol, StringRef name) {
  uint64_t address = base + symbol.st_value;
  if (symbol.isUndefined())
    return Error::success();
  if (symbol.getBinding() == STB_LOCAL || symbol.getType() != STT_OBJECT || symbol.isAbsolute())
    return Error::success();

  const KernelMetadata *kernel = nullptr;
  if (name.ends_with(".kd")) {
    auto found = image.notes.kernels.find(name.str());
    if (found == image.notes.kernels.end())
      return createStringError("its metadata does not list kernel '" + name.drop_back(3) + "'");
    kernel = &found->second;
  }
  if (uint64_t size = kernel ? sizeof(KernelDescriptor) : symbol.st_size + 0;
      size && !isLoaded(address, size))
    return createStringError("symbol '" + name + "' lies outside its segments");
  image.exported.emplace(name, Symbol{name.str(), address, symbol.st_size, &image, kernel});
  return Error::success();
}

Error Image::Loader::readSymbols() {
  for (const File::Elf_Shdr &section : sections) {
    bool isDynamic = section.sh_type == SHT_DYNSYM;
    if (!isDynamic && section.sh_type != SHT_SYMTAB)
      continue;
    File::Elf_Sym_Range symbols;
    StringRef names, name;
    if (Error error = file.symbols(&section).moveInto(symbols))
      return error;
    if (Error error = file.getStringTableForSymtab(section).moveInto(names))
      return error;
    // ROCr looks kernels and variables up in the table that stripping removes.
    if (isDynamic) {
      dynamicSymbols = symbols;
      dynamicNames = names;
      continue;
    }
    for (const File::Elf_Sym &symbol : symbols) {
      if (Error error = symbol.getName(names).moveInto(name))
        return error;
      if (Error error = addSymbol(symbol, name))
        return error;
    }
  }
  return Error::success();
}

Error Image::Loader::apply(const File::Elf_Rela &relocation) {
  uint32_t type = relocation.getType(false), index = relocation.getSymbol(false);
  if (type != R_AMDGPU_RELATIVE64 && type != R_AMDGPU_ABS64)
    return createStringError("it has a dynamic relocation of type " +
                             file.getRelocationTypeName(type));
  uint64_t place = base + relocation.r_offset, value = relocation.r_addend;
  if (!isLoaded(place, sizeof value) || index >= dynamicSymbols.size())
    return createStringError("one of its relocations is damaged");
  if (type == R_AMDGPU_RELATIVE64)
    value += base;
  else if (!dynamicSymbols[index].isUndefined())
    value += base + dynamicSymbols[index].st_value;
  else
    return createStringError(
        "it refers to '" +
        expectedToOptional(dynamicSymbols[index].getName(dynamicNames)).value_or("") +
        "', which it does not define");
  std::memcpy(pointerTo(place), &value, sizeof value);
  return Error::success();
}

Error Image::Loader::relocate() {
  for (const File::Elf_Shdr &section : sections) {
    File::Elf_Rela_Range relocations;
    if (section.sh_type == SHT_RELA && (section.sh_flags & SHF_ALLOC))
      if (Error error = file.relas(section).moveInto(relocations))
        return error;
    for (const File::Elf_Rela &relocation : relocations)
      if (Error error = apply(relocation))
        return error;
  }
  return Error::success();
}

Expected<std::unique_ptr<Image>> Image::load(StringRef file, const Target &target, Memory &memory) {
  if (!file.starts_with(ElfMagic))
    return createStringError("cannot load a device image: it is not an ELF file");
  // The ELF reader needs its input aligned.
  std::string aligned = file.str();
  std::unique_ptr<Image> image(new Image(memory));
  Expected<Loader::File> elf = Loader::File::create(aligned);
  if (Error error = elf ? Loader(*image, *elf, target).load() : elf.takeError())
    return createStringError("cannot load a device image: " + toString(std::move(error)));
  return image;
}

uint64_t Image::measure(const char *file) {
  Elf64_Ehdr header;
  std::memcpy(&header, file, sizeof header);
  // Linkers put the section headers last.
  return header.e_shoff + uint64_t(header.e_shnum) * header.e_shentsize;
}

std::optional<TargetId> Image::targetOf(StringRef file) {
  Elf64_Ehdr header = {};
  std::memcpy(&header, file.begin(), std::min(file.size(), sizeof header));
  if (header.e_machine != EM_AMDGPU)
    return std::nullopt;
  return TargetId::ofElfFlags(header.e_flags);
}

Image::Image(Memory &memory) : memory(memory) {}

Image::~Image() {
  for (const Region &segment : segments)
    memory.detach(pointerTo(segment.begin));
}

Code &Image::code(Isa isa) {
  std::unique_ptr<Code> &code = codeByWaveSize[isa.waveSize];
  if (!code)
    code = std::make_unique<Code>(text, isa);
  return *code;
}

const Symbol *Image::find(const Twine &name) const {
  auto found = exported.find(name.str());
  return found == exported.end() ? nullptr : &found->second;
}

} // namespace offlink::stubs
