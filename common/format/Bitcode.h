// Looks into bitcode without loading its code.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace llvm {
class Module;
} // namespace llvm

namespace offlink {

/// Calls `visit` with the module, whose function bodies are not loaded.
llvm::Error visitModule(llvm::StringRef bitcode,
                        llvm::function_ref<llvm::Error(llvm::Module &)> visit);

/// The major release of the LLVM that wrote `contents`, or 0 if they are not LLVM's bitcode.
unsigned bitcodeRelease(llvm::StringRef contents);

bool isGpuBitcode(llvm::StringRef bytes);

} // namespace offlink
