// Follows an address to the places that use it.
#pragma once

#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instruction.h"

namespace offlink {

/// The uses of an address, and of those that offsets and casts derive from it. Those steps are not
/// listed themselves.
llvm::SmallVector<llvm::Use *> findUsesOfAddress(llvm::Value &address);

/// The same, where the address is also kept in local pointer variables, as unoptimised code does.
/// Their loads then stand for it too.
llvm::SmallVector<llvm::Use *> findUsesThroughLocals(llvm::Value &address);

/// Whether the use writes the address itself to memory.
bool storesAddress(const llvm::Use &use);

/// Whether the variable is in the LDS whose size a launch gives. All such share one address.
bool isDynamicLds(const llvm::GlobalVariable &variable);

struct Access {
  llvm::Instruction *instruction;
  /// In bytes from the start of the variable.
  int64_t begin, end;
};

/// Nothing if the address goes anywhere but into plain loads and stores at constant offsets.
std::optional<std::vector<Access>> findAccesses(llvm::GlobalVariable &variable);

} // namespace offlink
