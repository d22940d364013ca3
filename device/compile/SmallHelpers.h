// Each slice has its own copies of small helpers, such as those behind `threadIdx`. Taking one
// through the inliner's pipeline costs far more than inlining it, which that would certainly do.
#pragma once

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace offlink::device {

/// Marks them `alwaysinline`.
void inlineSmallHelpersEarly(const llvm::TargetMachine &machine, llvm::Module &slice);

} // namespace offlink::device
