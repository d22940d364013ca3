// A program's code and data must lie within 2 GiB, so a large fat binary may not come between them.
#pragma once

#include "host/output/FatBinary.h"

namespace offlink::host {

/// Put before the name of a section, this makes mold lay it out ahead of the program's own.
constexpr llvm::StringLiteral leadingSectionPrefix = ".ahead";

struct LargeImagePlacement {
  /// Mark the sections SHF_X86_64_LARGE.
  bool isLarge = false;
  llvm::StringRef sectionPrefix;
  /// A script for the host linker's -T, or empty.
  std::string script;
};

/// Does nothing below 64 MiB. Above, it asks `linker` which one it is.
llvm::Expected<LargeImagePlacement> placeLargeImages(llvm::ArrayRef<FatBinary> binaries,
                                                     llvm::StringRef linker, Workspace &workspace);

} // namespace offlink::host
