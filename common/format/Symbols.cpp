#include "common/format/Symbols.h"

#include "common/format/Bitcode.h"
#include "common/format/Elf.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/IR/Module.h"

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

Error readBitcodeSymbols(StringRef contents, std::vector<Symbol> &found) {
  return visitModule(contents, [&](Module &module) {
    for (const GlobalValue &value : module.global_values())
      if (!value.hasLocalLinkage() && !value.getName().starts_with("llvm."))
        found.push_back({GlobalValue::dropLLVMManglingEscape(value.getName()).str(),
                         !value.isDeclarationForLinker(), value.isWeakForLinker()});
    return Error::success();
  });
}

} // namespace

std::vector<Symbol> readSymbols(StringRef contents) {
  std::vector<Symbol> found;
  if (identify_magic(contents) == file_magic::bitcode)
    consumeError(readBitcodeSymbols(contents, found));
  else if (isElf(contents))
    consumeError(readElfSymbols(contents, found));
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
