// Reads the MessagePack document of an NT_AMDGPU_METADATA note.
#pragma once

#include "common/abi/Occupancy.h"
#include "common/format/Elf.h"

#include "llvm/Support/Error.h"

#include <array>
#include <vector>

namespace offlink {

struct KernelMetadata {
  /// The symbol of the kernel's descriptor: its own, followed by ".kd".
  llvm::StringRef descriptor;
  Resources resources;
  /// The work-group's size in each dimension; zeros unless the kernel fixes it.
  std::array<uint32_t, 3> requiredSize = {};
};

struct Metadata {
  /// Such as "amdgcn-amd-amdhsa--gfx90a:xnack-". Code object version 3 has none.
  llvm::StringRef target;
  std::vector<KernelMetadata> kernels;
};

/// The documents in a section of notes.
llvm::Expected<std::vector<llvm::StringRef>> findMetadataNotes(const ElfFile &file,
                                                               const ElfFile::Elf_Shdr &section);

/// Adds to `metadata`, which then points into `document`.
llvm::Error readMetadata(llvm::StringRef document, Metadata &metadata);

} // namespace offlink
