// compile.cfg may name a default ROCm. It can do that only by a flag, which clang prefers to
// ROCM_PATH and to /opt/rocm.
#pragma once

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

namespace offlink::plugin {

/// Stops the compile if clang has taken the default although the user has another ROCm.
bool checkUsersRocm(llvm::Module &module, llvm::ModuleAnalysisManager &);

} // namespace offlink::plugin
