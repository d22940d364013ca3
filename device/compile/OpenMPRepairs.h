// Mends what clang and OpenMPOpt leave wrong or wasteful in a slice.
#pragma once

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace offlink::device {

/// Before optimisation. Clang marks every region and task `norecurse`, from which LLVM concludes
/// that the runtime function that calls them is never entered twice. Under nesting it is.
void dropFalseNoRecurse(llvm::Module &slice);

/// Before optimisation. OpenMPOpt takes a kernel's `thread_limit` for the size of its work-group,
/// even if no GPU has one so large.
void dropImpossibleThreadLimits(llvm::Module &slice);

/// Before optimisation. The kernels that run constructors and destructors do not set the runtime's
/// state, so code that reads it would be unreachable. They now start as SPMD kernels of one thread.
void startRuntimeForConstructors(llvm::Module &slice);

// These two are for an optimised AMDGPU slice.

/// A generic kernel's main thread takes a wave of its own. Launched with less than one, as its
/// `thread_limit` may ask, the runtime counts a negative number of workers and runs no parallel
/// region.
void giveGenericKernelsAWave(const llvm::TargetMachine &machine, llvm::Module &slice);

/// OpenMPOpt aligns each globalized variable like a block of the heap, and so does the pass that
/// splits one into its members. Where nothing can observe it, that padding goes.
void relaxLdsAlignments(llvm::Module &slice);

} // namespace offlink::device
