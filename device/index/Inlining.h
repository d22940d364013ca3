// Predicts what the AMDGPU inliner will do.
#pragma once

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Module.h"

namespace offlink::device {

uint64_t estimateInlineCost(const llvm::Function &function);

/// The functions, declared or defined, that the input may give a pointer to the stack, or a
/// constant that decides one of their branches.
llvm::DenseSet<const llvm::Function *> findEagerlyInlined(const llvm::Module &input);

} // namespace offlink::device
