// Makes the module of a slice, ready for RegularLTO.
#pragma once

#include "device/cut/Job.h"

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
} // namespace llvm

namespace offlink::device {

/// Links the job's pieces and applies its directives.
llvm::Expected<std::unique_ptr<llvm::Module>>
assembleSlice(const Job &job, llvm::TargetMachine &machine, llvm::LLVMContext &context);

} // namespace offlink::device
