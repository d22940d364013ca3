// Gives every LDS variable of an optimised AMDGPU slice its address.
#pragma once

#include "device/schedule/JobResult.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace offlink::device {

/// Keeps the optimiser from assuming more of a fixed variable's alignment than its address has.
void alignFixedLds(const Job &job, llvm::Module &slice);

/// Sets the `lds` of each of `kernels` to the variables that LLVM placed for it.
llvm::Error lowerLds(const Job &job, llvm::TargetMachine &machine, llvm::Module &slice,
                     llvm::MutableArrayRef<KernelFacts> kernels);

} // namespace offlink::device
