// What only a view of the whole file can tell: that every caller passes one constant, or that
// nothing writes a variable. Clang would find that next, and no slice can.
#pragma once

#include "llvm/IR/PassManager.h"

namespace offlink::plugin {

/// Returns a copy with those facts folded in. Clang may still need the module as it was.
std::unique_ptr<llvm::Module> foldWholeFileFacts(const llvm::Module &module,
                                                 llvm::ModuleAnalysisManager &analyses);

} // namespace offlink::plugin
