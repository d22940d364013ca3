// What HIP programs need beyond LLVM's registration code.
#pragma once

#include "host/inputs/Selection.h"

#include "llvm/IR/GlobalVariable.h"

namespace offlink::host {

/// Serves objects from the old HIP driver, and registers the managed variables that LLVM's code
/// skips. `images` is the start of the fat binary.
llvm::Error extendForHip(llvm::Module &module, llvm::GlobalVariable &images,
                         const Selection &selection);

} // namespace offlink::host
