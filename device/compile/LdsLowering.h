// Gives every LDS variable of an optimised AMDGPU slice its address.
#pragma once

#include "device/compile/Job.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace offlink::device {

llvm::Error lowerLds(const Directives &directives, llvm::TargetMachine &machine,
                     llvm::Module &slice);

} // namespace offlink::device
