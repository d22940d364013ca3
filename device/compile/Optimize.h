// RegularLTO's optimisation of one slice.
#pragma once

#include "device/compile/Diagnostics.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace offlink::device {

/// Empty if the slice's OpenMP kernels may be made lean.
llvm::StringRef whyNotLean(const Job &job);

/// Runs the LTO pipeline, then for AMDGPU lowers LDS and infers the implicit inputs. Returns what
/// became of each kernel.
llvm::Expected<std::vector<KernelFacts>> optimizeSlice(const Job &job, llvm::TargetMachine &machine,
                                                       llvm::Module &slice, Transcript &transcript);

} // namespace offlink::device
