// Generates the code of an optimised slice, and records what each function needs.
#pragma once

#include "device/schedule/JobResult.h"

#include "llvm/Support/CodeGen.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace offlink::device {

/// Sets the result's `object`, `interfaces`, `functions` and `addressedElsewhere`.
llvm::Error generateCode(const Job &job, llvm::TargetMachine &machine, llvm::Module &slice,
                         llvm::CodeGenFileType type, JobResult &result);

} // namespace offlink::device
