// Globalizes the objects that clang shares with a parallel region, but leaves on the stack.

#pragma once

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace offlink::workarounds {

/// All the objects on a main thread's stack that a region could reach by any route. Empty if the
/// slice has no allocator to move them to.
llvm::SmallVector<llvm::AllocaInst *>
findReachableObjects(llvm::Module &slice,
                     llvm::function_ref<bool(const llvm::Function &)> isRuntime);

void globalize(llvm::ArrayRef<llvm::AllocaInst *> objects);

/// The allocations that globalizeSharedObjects has made.
llvm::SmallVector<llvm::CallInst *> findCapturedObjects(llvm::Module &slice, bool onlyThoseRead);

} // namespace offlink::workarounds
