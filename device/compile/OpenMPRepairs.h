// Mends what clang and OpenMPOpt leave wrong or wasteful in an optimised AMDGPU slice.
#pragma once

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace offlink::device {

/// A generic kernel's main thread takes a wave of its own. Launched with less than one, as its
/// `thread_limit` may ask, the runtime counts a negative number of workers and runs no parallel
/// region.
void giveGenericKernelsAWave(const llvm::TargetMachine &machine, llvm::Module &slice);

/// OpenMPOpt aligns each globalized variable like a block of the heap, and so does the pass that
/// splits one into its members. Where nothing can observe it, that padding goes.
void relaxLdsAlignments(llvm::Module &slice);

} // namespace offlink::device
