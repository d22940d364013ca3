// Whether slicing a file repays what it costs.
#pragma once

#include "llvm/IR/PassManager.h"

namespace offlink::plugin {

bool isWorthSlicing(llvm::Module &module, llvm::ModuleAnalysisManager &analyses);

} // namespace offlink::plugin
