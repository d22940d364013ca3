// Tells the OpenMP runtime's code and state from the user's, once both are in one module.
#pragma once

#include "common/abi/OpenMP.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace offlink {

/// Marks all that the module defines.
void markAsRuntime(llvm::Module &runtime);
bool isMarkedAsRuntime(const llvm::Function &function);
bool isMarkedAsRuntime(const llvm::GlobalVariable &variable);

/// Clang may have merged the runtime into the user's file, where it has no mark.
bool isUsersFunction(const llvm::Function &function);

/// The function's direct calls of what is marked, or only of the entry points with a property.
llvm::SmallVector<llvm::CallInst *>
findRuntimeCalls(llvm::Function &function,
                 std::optional<openmp::EntryPoint::Property> property = std::nullopt);

bool usesOpenMPRuntime(const llvm::Module &slice);

} // namespace offlink
