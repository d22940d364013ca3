// Compiles the little host code that offlink generates.
#pragma once

#include "llvm/Support/Error.h"

namespace llvm {
class Module;
} // namespace llvm

namespace offlink::host {

/// Returns a position-independent object for the module's triple.
llvm::Expected<std::string> compileForHost(llvm::Module &module);

} // namespace offlink::host
