// A globalized variable is a local one that the OpenMP runtime allocates, so that other threads can
// reach it. No thread can reach another's stack.
#pragma once

#include "llvm/IR/Instructions.h"

namespace offlink {

/// The calls that allocate them. Empty once the optimiser has folded the allocator's parameter
/// away, as OpenMPOpt then no longer knows it.
llvm::SmallVector<llvm::CallInst *> findGlobalized(const llvm::Module &module);

llvm::SmallVector<llvm::Instruction *> releasesOf(llvm::CallInst &allocation);

/// Changes the size in the allocation and in its releases.
void resize(llvm::CallInst &allocation, llvm::Value &bytes);

/// Its size must be a constant.
void moveToStack(llvm::CallInst &allocation);

} // namespace offlink
