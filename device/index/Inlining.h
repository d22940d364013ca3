// Finds the calls that the AMDGPU inliner takes although the callee is large.
#pragma once

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Module.h"

namespace offlink::device {

/// The functions, declared or defined, that the input may give a pointer to the stack, or a
/// constant that decides one of their branches.
llvm::DenseSet<const llvm::Function *> findEagerlyInlined(const llvm::Module &input);

} // namespace offlink::device
