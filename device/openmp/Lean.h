// Makes OpenMP kernels lean: SPMD, with fused loops, global pointers and only the barriers that
// they need. Each step proves its own conditions, and otherwise leaves the code as it is.
//
// These are for an AMDGPU slice with offlink's runtime.
#pragma once

#include "device/Result.h"

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace offlink::device {

/// Before optimisation. Returns the constructs that keep kernels from being lean.
std::vector<OpenMPNote> prepareLeanKernels(llvm::Module &slice);

/// Whether there is anything for it to SPMDize, or to move to LDS.
bool needsOpenMPOpt(const llvm::Module &slice);

/// For a slice that does not. The optimiser then spends no time on the runtime's own functions.
llvm::Error inlineRuntime(llvm::TargetMachine &machine, llvm::Module &slice);

/// After optimisation.
llvm::Error finishLeanKernels(llvm::TargetMachine &machine, llvm::Module &slice);

} // namespace offlink::device
