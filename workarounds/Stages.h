// The workarounds that each stage of the link runs, in their order. Those that must stand inside a
// step, as around one pass, ask the selection there instead.
#pragma once

#include "workarounds/Selection.h"

#include "llvm/Target/TargetMachine.h"

namespace offlink::workarounds {

llvm::Error repairInput(const Selection &selection, llvm::Module &input);
/// After objects have been globalized, as that moves the destinations of calls.
llvm::Error repairAssembledSlice(const Selection &selection, llvm::Module &slice);
/// For a slice that uses OpenMP.
llvm::Error repairBeforeOptimization(const Selection &selection, llvm::Module &slice);
llvm::Error repairAfterOptimization(const Selection &selection, const llvm::TargetMachine &machine,
                                    llvm::Module &slice);
llvm::Error repairAfterLdsLowering(const Selection &selection, llvm::Module &slice);
/// After the back end's own passes over IR, which change the call graph.
llvm::Error repairBeforeInstructionSelection(const Selection &selection, llvm::Module &slice);

/// These run a step with LLVM's flags as the workarounds need them.
llvm::Error withOptimizerFlags(const Selection &selection,
                               llvm::function_ref<llvm::Error()> optimize);
llvm::Error withBackEndFlags(const Selection &selection, const llvm::Module &slice,
                             llvm::function_ref<llvm::Error()> generate);

} // namespace offlink::workarounds
