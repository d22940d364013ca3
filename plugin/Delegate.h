// Has the wrapper compile a HIP module in slices, instead of clang on one core.
#pragma once

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

namespace offlink::plugin {

/// Returns whether the wrapper did. The module then holds nothing but the finished image.
bool delegateToWrapper(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);

} // namespace offlink::plugin
