// The parts of a kernel's symbol: what the user wrote, and what changes from build to build.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace offlink {

/// Any symbol, as the user wrote it.
std::string demangled(llvm::StringRef symbol);

struct KernelName {
  /// The symbol of the kernel or, for a target region, of the function around it.
  llvm::StringRef function;
  /// Stands for the source file: its inode for OpenMP, a hash for a static HIP kernel.
  llvm::StringRef unit;
  /// Of a target region; 0 for other kernels. `repeat` tells regions on one line apart.
  unsigned line = 0, repeat = 0;

  explicit KernelName(llvm::StringRef symbol);

  bool isTargetRegion() const { return line != 0; }
  /// Whether a target region stands in this very file, which must still exist.
  bool isInFile(llvm::StringRef path) const;
  /// False if the language requires `function` to be the same in all files.
  bool mayBeInLocalFunction() const;
  /// The symbol with a constant in the place of `unit`, and so the same in every checkout.
  std::string withoutUnit() const;
  /// "solve<float>(int)", or "target region in main at line 12".
  std::string readable() const;
};

} // namespace offlink
