// Reads the table in which a host object lists its kernels and device variables.
#pragma once

#include "common/abi/OffloadKind.h"
#include "common/format/Elf.h"

namespace llvm {
class Module;
} // namespace llvm

namespace offlink {

/// Begins the symbol of every offload entry.
constexpr llvm::StringLiteral entryPrefix = ".offloading.entry.";

/// A kernel or variable that host code asks a runtime to find in the device image.
struct OffloadEntry {
  OffloadKind kind;
  /// The host symbol of the entry itself.
  std::string symbol;
  /// Zero for a kernel.
  uint64_t size;
  uint32_t flags;

  static constexpr uint32_t requirementFlag = 0x10, variableKindMask = 7, managedVariable = 1;

  llvm::StringRef deviceName() const;
  /// True for the entry of "#pragma omp requires", which stands for nothing on the device.
  bool isRequirement() const {
    return kind == OffloadKind::OpenMP && (flags & requirementFlag) != 0;
  }
  bool isManaged() const {
    return kind != OffloadKind::OpenMP && size != 0 &&
           (flags & variableKindMask) == managedVariable;
  }
};

struct EntryTable {
  std::vector<OffloadEntry> entries;
  /// The object has a table in the layout of another LLVM release, which was not read.
  bool isForeign = false;
};

/// These add to `table`.
llvm::Error readEntries(const ElfFile &file, EntryTable &table);
void readEntries(const llvm::Module &module, EntryTable &table);

} // namespace offlink
