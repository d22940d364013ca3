#include "common/format/Symbols.h"

#include "common/format/Bitcode.h"
#include "common/format/Elf.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/IRSymtab.h"

using namespace llvm;

namespace offlink {
namespace {

Error readElfSymbols(StringRef contents, std::vector<Symbol> &found) {
  auto file = ElfFile::create(contents);
  if (!file)
    return file.takeError();
  auto sections = file->sections();
  if (!sections)
    return sections.takeError();
  unsigned tableType = file->getHeader().e_type == ELF::ET_DYN ? ELF::SHT_DYNSYM : ELF::SHT_SYMTAB;
  auto table =
      find_if(*sections, [&](const auto &section) { return section.sh_type == tableType; });
  if (table == sections->end())
    return Error::success();
  auto names = file->getStringTableForSymtab(*table);
  if (!names)
    return names.takeError();
  auto symbols = file->symbols(table);
  if (!symbols)
    return symbols.takeError();
  for (const auto &symbol : *symbols) {
    if (symbol.getBinding() == ELF::STB_LOCAL)
      continue;
    Expected<StringRef> name = symbol.getName(*names);
    if (!name)
      return name.takeError();
    found.push_back({name->str(), symbol.isDefined(),
                     symbol.getBinding() != ELF::STB_GLOBAL || symbol.isCommon()});
  }
  return Error::success();
}

Error readBitcodeSymbols(StringRef contents, bool withIntrinsics, std::vector<Symbol> &found) {
  return visitModule(contents, [&](Module &module) {
    for (const GlobalValue &value : module.global_values())
      if (!value.hasLocalLinkage() && (withIntrinsics || !value.getName().starts_with("llvm.")))
        found.push_back({GlobalValue::dropLLVMManglingEscape(value.getName()).str(),
                         !value.isDeclarationForLinker(), value.isWeakForLinker()});
    return Error::success();
  });
}

/// LLVM's own reader of the table trusts its offsets.
bool readSymbolTable(StringRef bitcode, std::vector<Symbol> &found) {
  namespace storage = irsymtab::storage;
  auto file = expectedToOptional(getBitcodeFileContents(MemoryBufferRef(bitcode, "")));
  if (!file || file->Symtab.size() < sizeof(storage::Header))
    return false;
  const auto &header = *reinterpret_cast<const storage::Header *>(file->Symtab.data());
  if (header.Version != storage::Header::kCurrentVersion ||
      header.Symbols.Offset + uint64_t{header.Symbols.Size} * sizeof(storage::Symbol) >
          file->Symtab.size())
    return false;
  for (const storage::Symbol &symbol : header.Symbols.get(file->Symtab))
    if (auto has = [&](unsigned bit) -> bool { return symbol.Flags >> bit & 1; };
        has(storage::Symbol::FB_global))
      found.push_back({file->StrtabForSymtab.substr(symbol.Name.Offset, symbol.Name.Size).str(),
                       !has(storage::Symbol::FB_undefined), has(storage::Symbol::FB_weak)});
  return true;
}

} // namespace

std::vector<Symbol> readSymbols(StringRef contents) {
  std::vector<Symbol> found;
  if (identify_magic(contents) == file_magic::bitcode)
    consumeError(readBitcodeSymbols(contents, /*withIntrinsics=*/false, found));
  else if (isElf(contents))
    consumeError(readElfSymbols(contents, found));
  return found;
}

std::vector<Symbol> skimSymbols(StringRef contents) {
  if (identify_magic(contents) != file_magic::bitcode)
    return readSymbols(contents);
  std::vector<Symbol> found;
  if (!readSymbolTable(contents, found))
    consumeError(readBitcodeSymbols(contents, /*withIntrinsics=*/true, found));
  return found;
}

std::vector<std::string> readKernelNames(StringRef bitcode) {
  std::vector<std::string> names;
  consumeError(visitModule(bitcode, [&](Module &module) {
    for (const Function &function : module)
      if (function.getCallingConv() == CallingConv::AMDGPU_KERNEL && !function.isDeclaration() &&
          !function.hasLocalLinkage())
        names.push_back(function.getName().str());
    return Error::success();
  }));
  return names;
}

} // namespace offlink
