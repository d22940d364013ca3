// Lists the loads and stores of a variable whose address goes nowhere else.
#pragma once

#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instruction.h"

namespace offlink::device {

struct Access {
  llvm::Instruction *instruction;
  /// In bytes from the start of the variable.
  int64_t begin, end;
};

/// Nothing if the address goes anywhere but into plain loads and stores at constant offsets.
std::optional<std::vector<Access>> findAccesses(llvm::GlobalVariable &variable);

} // namespace offlink::device
