// Finds calls by the names of their callees.
#pragma once

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace offlink {

/// Empty unless the value is a direct call.
llvm::StringRef calleeOf(const llvm::Value &value);
bool isCallOf(const llvm::Value &value, llvm::StringRef name);
/// Whether the use is that of a callee.
bool isDirectCall(const llvm::Use &use);
bool isIndirectCall(const llvm::Instruction &instruction);

/// The direct calls in a function whose callee's name is wanted.
llvm::SmallVector<llvm::CallInst *> findCalls(llvm::Function &caller,
                                              llvm::function_ref<bool(llvm::StringRef)> isWanted);
/// The direct calls of one function, anywhere in the module.
llvm::SmallVector<llvm::CallInst *> findCallsOf(const llvm::Module &module, llvm::StringRef name);

/// The functions that may call themselves through direct calls alone.
llvm::SetVector<llvm::Function *> findFunctionsInCycles(llvm::Module &module);

/// A copy of the function that only this module can call.
llvm::Function *makePrivateCopy(llvm::Function &original);

/// A `tail` call promises not to touch its caller's stack, so none may stay in a function where
/// something moves to the stack.
void withdrawTailCalls(llvm::Function &function);

} // namespace offlink
