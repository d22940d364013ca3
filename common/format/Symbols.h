// The global symbols of an ELF or bitcode file, host or device.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace offlink {

struct Symbol {
  std::string name;
  bool defined;
  /// Weak, common or otherwise allowed to be defined twice.
  bool weak;
};

/// For a shared object, these are the dynamic symbols. A damaged file, or one of another format,
/// has none: whoever links it says what is wrong.
std::vector<Symbol> readSymbols(llvm::StringRef contents);

/// The same with intrinsics, and for bitcode from the table that clang writes after the module.
/// That is far quicker than parsing.
std::vector<Symbol> skimSymbols(llvm::StringRef contents);

/// The AMDGPU kernels that `bitcode` defines.
std::vector<std::string> readKernelNames(llvm::StringRef bitcode);

} // namespace offlink
