#include "common/format/ImageDescription.h"

#include "common/abi/Amdgpu.h"
#include "common/abi/KernelName.h"
#include "common/abi/OpenMP.h"
#include "common/abi/TargetId.h"
#include "common/format/Elf.h"
#include "common/format/Metadata.h"
#include "common/format/Symbols.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/AMDHSAKernelDescriptor.h"

using namespace llvm;
using object::ELF64LEObjectFile;

namespace offlink {
namespace {

using Elf = object::ELF64LE;

/// NVIDIA's mark on a kernel's symbol, in st_other.
constexpr uint8_t cudaEntryMark = 0x10;

/// The values of OMPTgtExecModeFlags. 6 is SPMD without a loop around the body.
StringRef modeName(uint8_t flags) {
  constexpr StringLiteral names[] = {"bare", "generic", "SPMD", "SPMDized"};
  return names[flags & 3];
}

class Describer {
public:
  explicit Describer(const ELF64LEObjectFile &object)
      : object(object), file(object.getELFFile()), header(file.getHeader()) {}

  Expected<ImageDescription> describe() {
    if (Error error = readSections())
      return error;
    image.isLinked = header.e_type != ELF::ET_REL;
    if (header.e_machine == ELF::EM_AMDGPU)
      describeAmdgpu();
    else if (header.e_machine == ELF::EM_CUDA)
      describeCubin();
    else
      describeCpu();
    return std::move(image);
  }

private:
  Error readSections() {
    if (Error error = file.sections().moveInto(sections))
      return error;
    for (const Elf::Shdr &section : sections) {
      if (section.sh_type == ELF::SHT_SYMTAB || section.sh_type == ELF::SHT_DYNSYM)
        if (Error error = readSymbols(section))
          return error;
      if (section.sh_type == ELF::SHT_NOTE && header.e_machine == ELF::EM_AMDGPU)
        if (Error error = readNotes(section))
          return error;
    }
    return Error::success();
  }

  Error readSymbols(const Elf::Shdr &table) {
    Expected<StringRef> names = file.getStringTableForSymtab(table);
    if (!names)
      return names.takeError();
    auto entries = file.symbols(&table);
    if (!entries)
      return entries.takeError();
    for (const Elf::Sym &symbol : *entries) {
      Expected<StringRef> name = symbol.getName(*names);
      if (!name)
        return name.takeError();
      if (symbol.isDefined() && symbols.try_emplace(*name, &symbol).second)
        symbolNames.push_back(*name);
    }
    return Error::success();
  }

  Error readNotes(const Elf::Shdr &section) {
    Expected<std::vector<StringRef>> documents = findMetadataNotes(file, section);
    if (!documents)
      return documents.takeError();
    for (StringRef document : *documents)
      if (Error error = readMetadata(document, metadata))
        return error;
    return Error::success();
  }

  /// Empty if the symbol is missing, or has no bytes in the file.
  StringRef bytesOf(const Twine &name) const {
    const Elf::Sym *symbol = symbols.lookup(name.str());
    if (!symbol || symbol->st_shndx >= sections.size())
      return "";
    const Elf::Shdr &section = sections[symbol->st_shndx];
    if (section.sh_type == ELF::SHT_NOBITS)
      return "";
    return object.getData()
        .substr(section.sh_offset, section.sh_size)
        .substr(symbol->st_value - section.sh_addr, symbol->st_size);
  }

  KernelDescription &addKernel(StringRef name) {
    KernelDescription &kernel = image.kernels.emplace_back(KernelDescription{.name = name.str()});
    if (const Elf::Sym *symbol = symbols.lookup(name))
      kernel.codeBytes = symbol->st_size;
    // Before LLVM 18 the mode had a variable of its own.
    constexpr auto modeOffset = static_cast<size_t>(openmp::KernelSetting::ExecutionMode);
    if (StringRef environment = bytesOf(name + openmp::kernelEnvironmentSuffix);
        environment.size() > modeOffset)
      kernel.mode = modeName(environment[modeOffset]);
    else if (StringRef mode = bytesOf(name + openmp::executionModeSuffix); !mode.empty())
      kernel.mode = modeName(mode[0]);
    return kernel;
  }

  /// For code objects whose metadata names no target.
  std::string oldAmdgpuProcessor() const {
    // LLVM aborts on a number that it does not know. These all existed before version 4.
    unsigned number = header.e_flags & ELF::EF_AMDGPU_MACH;
    constexpr unsigned unassigned = 0x27;
    if (number < ELF::EF_AMDGPU_MACH_AMDGCN_GFX600 || number > ELF::EF_AMDGPU_MACH_AMDGCN_GFX90A ||
        number == unassigned)
      return "";
    return object.tryGetCPUName().value_or("").str();
  }

  void describeAmdgpu() {
    image.format = "code object v" + std::to_string(header.e_ident[ELF::EI_ABIVERSION] + 2);
    image.triple = amdgpu::triple;
    size_t archStart = metadata.target.find(amdProcessorPrefix);
    image.arch = archStart != StringRef::npos ? metadata.target.substr(archStart).str()
                                              : oldAmdgpuProcessor();

    StringRef processor = StringRef(image.arch).split(':').first;
    const Processor *hardware = Processor::find(processor);
    StringSet<> seen;
    for (const KernelMetadata &entry : metadata.kernels) {
      StringRef name = entry.descriptor;
      if (!name.consume_back(amdgpu::descriptorSuffix) || !seen.insert(name).second)
        continue;
      KernelDescription &kernel = addKernel(name);
      kernel.resources = entry.resources;
      kernel.vgprsIncludeAgprs = hardware && hardware->hasUnifiedRegisters();
      StringRef descriptor = bytesOf(entry.descriptor);
      if (descriptor.size() >= sizeof(amdhsa::kernel_descriptor_t))
        kernel.occupancy = computeOccupancy(
            processor, entry.resources,
            support::endian::read32le(descriptor.data() + amdhsa::COMPUTE_PGM_RSRC1_OFFSET));
    }
    for (StringRef name : symbolNames)
      if (symbols.lookup(name)->getType() == ELF::STT_AMDGPU_HSA_KERNEL)
        addKernel(name);
  }

  void describeCubin() {
    image.format = "cubin";
    image.triple = nvptxTriple;
    // ABI version 8 moved the architecture up by one byte.
    unsigned shift = header.e_ident[ELF::EI_ABIVERSION] >= 8 ? 8 : 0;
    image.arch = nvidiaProcessorPrefix.str() + std::to_string((header.e_flags >> shift) & 0xff);
    for (StringRef name : symbolNames)
      if (const Elf::Sym *symbol = symbols.lookup(name);
          symbol->getType() == ELF::STT_FUNC && (symbol->st_other & cudaEntryMark))
        addKernel(name);
  }

  void describeCpu() {
    image.format = header.e_type == ELF::ET_DYN ? "shared library" : "object";
    image.triple = (Triple::getArchTypeName(object.getArch()) + "-unknown-linux-gnu").str();
    for (StringRef name : symbolNames)
      if (const Elf::Sym *symbol = symbols.lookup(name); symbol->getType() == ELF::STT_FUNC &&
                                                         symbol->isExternal() &&
                                                         KernelName(name).isTargetRegion())
        addKernel(name);
  }

  const ELF64LEObjectFile &object;
  const object::ELF64LEFile &file;
  const Elf::Ehdr &header;
  Elf::ShdrRange sections;
  StringMap<const Elf::Sym *> symbols;
  std::vector<StringRef> symbolNames;
  Metadata metadata;
  ImageDescription image;
};

} // namespace

Expected<ImageDescription> describeElf(StringRef bytes) {
  if (!isElf64(bytes))
    return notElf64();
  Expected<ELF64LEObjectFile> object = ELF64LEObjectFile::create({bytes, ""});
  return object ? Describer(*object).describe() : object.takeError();
}

} // namespace offlink
