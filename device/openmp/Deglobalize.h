// Gives the stack back those globalized variables that no other thread can reach.
#pragma once

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace offlink::device {

/// Before optimisation.
void moveUnsharedToStack(llvm::Module &slice);

/// Puts the objects that regions only read back where clang had them. That is right only if every
/// kernel ends in SPMD mode. Returns whether there were any.
bool moveReadObjectsToStack(llvm::Module &slice);

/// Its size must be a constant.
void moveToStack(llvm::CallInst &allocation);

/// A `tail` call promises not to touch its caller's stack, so none may stay where an allocation
/// moves there.
void withdrawTailCalls(llvm::Function &function);

} // namespace offlink::device
