// Walks the sections of a 64-bit little-endian ELF file, the only kind that offlink reads.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Object/ELF.h"

namespace offlink {

using ElfFile = llvm::object::ELF64LEFile;

/// Of any class and byte order.
inline bool isElf(llvm::StringRef bytes) { return bytes.starts_with(llvm::ELF::ElfMagic); }
bool isElf64(llvm::StringRef bytes);
/// The error for a file that fails isElf64.
llvm::Error notElf64();

struct ElfSection {
  const ElfFile &file;
  const ElfFile::Elf_Shdr &header;
  size_t index;
  llvm::StringRef name;

  llvm::Expected<llvm::StringRef> contents() const;
};

/// Visits the sections that have bytes in the file, and stops at the first error.
llvm::Error forEachSection(const ElfFile &file,
                           llvm::function_ref<llvm::Error(const ElfSection &)> visit);

/// Whether the file has a section of that name that is not empty.
bool hasSection(const ElfFile &file, llvm::StringRef name);

} // namespace offlink
