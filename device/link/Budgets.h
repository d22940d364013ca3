// Works out what each AMDGPU kernel needs, from the call graph of the machine code.
#pragma once

#include "device/schedule/CompileSlices.h"

namespace offlink::device {

struct Budget {
  RegisterCounts registers;
  /// Along the deepest path of calls, going round each recursion once if a runtime can give that.
  uint64_t stackBytes = 0;
  bool dynamicStack = false;
  /// The back end guessed at a callee, so the kernel's descriptor and metadata are wrong.
  bool guessed = false;
  /// It reaches machine code that offlink did not compile, whose stack frames are unknown.
  bool reachesNative = false;
  bool callsPointer = false, spills = false;
  BudgetCauses causes;
  /// Those of `causes.mostRegisters`.
  uint32_t mostVectorRegisters = 0;
};

/// Returns the budget of every kernel. `native` lists the functions
/// of the native objects.
llvm::Expected<llvm::StringMap<Budget>> computeBudgets(const CompiledImage &image,
                                                       llvm::ArrayRef<FunctionUsage> native);

} // namespace offlink::device
