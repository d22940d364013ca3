// Small edits to an AMDGPU ELF file in memory.
#pragma once

#include "device/cut/Renaming.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Object/ELF.h"
#include "llvm/Support/AMDHSAKernelDescriptor.h"

namespace offlink::device {

class ElfEditor {
public:
  /// `bytes` must outlive the editor, and is final after `finish`.
  static llvm::Expected<ElfEditor> open(std::string &bytes);

  /// The msgpack document of each NT_AMDGPU_METADATA note.
  llvm::ArrayRef<llvm::StringRef> metadata() const { return documents; }
  /// Drops those notes or, given a document, puts one note in their place.
  void replaceMetadata(std::optional<llvm::StringRef> document);

  /// The descriptors, by the names of their kernels.
  const llvm::StringMap<llvm::amdhsa::kernel_descriptor_t *> &kernels() const {
    return descriptors;
  }

  /// The contents of the first section with this name, which may be changed in place. Empty if
  /// none.
  llvm::MutableArrayRef<char> section(llvm::StringRef name) const;
  /// Gives it other contents. `move` turns an offset in the old ones into one in the new, for the
  /// relocations in the section and for those that point into it.
  void replaceSection(llvm::StringRef name, llvm::StringRef contents,
                      llvm::function_ref<uint64_t(uint64_t)> move);

  void renameSymbols(const Renaming &renaming);
  /// Makes lld resolve the weak symbols that are `undefined` in all objects to null. It would leave
  /// that to AMD's loader, which refuses.
  void hideUndefinedWeakSymbols(llvm::function_ref<bool(llvm::StringRef)> undefined);
  /// Cuts off what follows the last function. The prefetcher needs that padding once per image.
  void trimCodePadding();
  /// Lets lld keep one of several equal tables of DWARF abbreviations.
  void shareAbbreviations();
  void finish();

private:
  using Elf = llvm::object::ELF64LE;

  explicit ElfEditor(std::string &bytes) : bytes(&bytes) {}
  llvm::Error readSymbols(const llvm::object::ELFFile<Elf> &file, Elf::Shdr &table);
  llvm::Error readNotes(const llvm::object::ELFFile<Elf> &file, Elf::Shdr &section);
  void moveToEnd(Elf::Shdr &section, llvm::StringRef contents);

  std::string *bytes;
  /// New contents of sections. They are appended last, as that moves all that is pointed to here.
  std::string tail;
  llvm::MutableArrayRef<Elf::Shdr> sections;
  llvm::MutableArrayRef<Elf::Sym> symbols;
  Elf::Shdr *nameSection = nullptr, *codeSection = nullptr, *abbreviations = nullptr;
  llvm::StringMap<Elf::Shdr *> sectionByName;
  llvm::StringRef names;
  std::vector<Elf::Shdr *> metadataSections;
  std::vector<llvm::StringRef> documents;
  llvm::StringMap<llvm::amdhsa::kernel_descriptor_t *> descriptors;
};

} // namespace offlink::device
