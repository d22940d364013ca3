// The global symbols of an ELF or bitcode file, host or device.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace offlink::host {

struct Symbol {
  std::string name;
  bool defined;
  /// Weak, common or otherwise allowed to be defined twice.
  bool weak;
};

/// For a shared object, these are the dynamic symbols. A damaged file, or one of another format,
/// has none: whoever links it says what is wrong.
std::vector<Symbol> readSymbols(llvm::StringRef contents);

/// The AMDGPU kernels that `bitcode` defines.
std::vector<std::string> readKernelNames(llvm::StringRef bitcode);

/// Calls `visit` with the module, whose function bodies are not loaded.
llvm::Error visitModule(llvm::StringRef bitcode,
                        llvm::function_ref<llvm::Error(llvm::Module &)> visit);

/// The major release of the LLVM that wrote `contents`, or 0 if they are not LLVM's bitcode.
unsigned bitcodeRelease(llvm::StringRef contents);

} // namespace offlink::host
