// On AMDGPU an address on the stack has a type of its own, which cannot point anywhere else. So
// code that uses a local variable must change types when the variable moves.
#pragma once

#include "workarounds/Outcome.h"

#include "llvm/IR/Module.h"

#include <map>

namespace offlink::workarounds {

class Flattener {
public:
  /// Makes all uses of `address` use `flat`, and deletes it. Some calls are left to `finish`.
  Outcome replace(llvm::Instruction &address, llvm::Value &flat);
  /// Mends the calls whose parameters take an address on the stack.
  Outcome finish(llvm::Module &module);

private:
  Outcome mendCall(llvm::Use &argument, llvm::Value &flat);
  Outcome callFlatCopy(llvm::CallInst &call, unsigned parameter, llvm::Value &flat);

  /// By function and parameter: a copy in which that parameter is flat.
  std::map<std::pair<llvm::Function *, unsigned>, llvm::Function *> copies;
  bool hasCallsToMend = false;
};

} // namespace offlink::workarounds
