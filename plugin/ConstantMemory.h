// Repairs OpenMP's private variables in constant memory.

#pragma once

#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

namespace offlink::plugin {

/// For `allocate(omp_const_mem_alloc: x)` clang makes a variable in constant memory and stores the
/// initial value there, which the optimiser then drops. This moves it to global memory. Returns
/// whether there was one.
bool makePrivateVariablesWritable(llvm::Module &module, llvm::ModuleAnalysisManager &);

} // namespace offlink::plugin
