// Mends what clang and OpenMPOpt leave wrong or wasteful in a slice.
#pragma once

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace offlink::device {

/// Before optimisation. Clang marks every region and task `norecurse`, from which LLVM concludes
/// that the runtime function that calls them is never entered twice. Under nesting it is.
void dropFalseNoRecurse(llvm::Module &slice);

/// Before optimisation. OpenMPOpt takes a kernel's `thread_limit` for the size of its work-group,
/// even if no GPU has one so large, or the kernel is generic and so gets a wave more.
void dropImpossibleThreadLimits(llvm::Module &slice);

/// Before optimisation. The kernels that run constructors and destructors do not set the runtime's
/// state, so code that reads it would be unreachable. They now start as SPMD kernels of one thread.
void startRuntimeForConstructors(llvm::Module &slice);

/// Before optimisation. Where a dynamic loop's entry points take a source location, those of
/// offlink's runtime take a reference to the thread's progress. It becomes a local variable.
void keepLoopProgressOnStack(llvm::Module &slice);

// These two are for an optimised AMDGPU slice.

/// A generic kernel's main thread takes a wave of its own. The host adds that to the threads that
/// it launches, but not to the limit that clang has set, so the workers would lose it.
void giveGenericKernelsAWave(const llvm::TargetMachine &machine, llvm::Module &slice);

/// OpenMPOpt aligns each globalized variable like a block of the heap, and so does the pass that
/// splits one into its members. Where nothing can observe it, that padding goes.
void relaxLdsAlignments(llvm::Module &slice);

} // namespace offlink::device
