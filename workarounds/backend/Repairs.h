// The workarounds for the AMDGPU back end's faults. Each has a file of its own.
#pragma once

#include "workarounds/Outcome.h"

#include "llvm/IR/Module.h"

namespace llvm {
class MachineFunction;
} // namespace llvm

namespace offlink::workarounds {

// Before LDS is lowered.
Outcome distrustLoadAlignments(llvm::Module &slice);
Outcome repairDynamicAllocas(llvm::Module &module);
/// Returns the call, which must go again once LDS is lowered.
llvm::Instruction *addIndirectCall(llvm::Function &kernel);

// After it.
Outcome passKernelId(llvm::Module &slice);
Outcome dropFalseAliasScopes(llvm::Module &slice);
/// These two are for a module whose LDS clang's own code generator will lower.
Outcome preventFalseAliasScopes(llvm::Module &module);
Outcome passKernelIdForDynamicLds(llvm::Module &module);
/// The first chooses the alignment of a variable that has its address. Both keep it from changing.
void pinPlacedLds(llvm::GlobalVariable &variable, uint64_t address);
void pinLdsAlignment(llvm::GlobalVariable &variable);

// When all optimisation is done.
Outcome dropCodeForOtherProcessors(llvm::Module &module);
Outcome divideLargeNumbersExactly(llvm::Module &module);
Outcome divideWordsNearMaximum(llvm::Module &module);
Outcome divideWideNumbersNearMaximum(llvm::Module &module);
Outcome negateForMinusOne(llvm::Module &module);
Outcome keepCarries(llvm::Module &module);
Outcome makeNarrowAtomicsPerLane(llvm::Module &module);
Outcome keepSubtractionsFromZero(llvm::Module &module);
Outcome testConditionsInOwnLoop(llvm::Module &module);
Outcome keepMasksOfFactors(llvm::Module &module);
Outcome allowOnlyPlainDotProducts(llvm::Module &module);
Outcome allowOnlyParallelDotProducts(llvm::Module &module);
Outcome keepSignBytes(llvm::Module &module);
Outcome countNarrowLeadingZeros(llvm::Module &module);
Outcome keepFractionsOfInfinity(llvm::Module &module);
Outcome keepNegativeZeroHalves(llvm::Module &module);
Outcome widenOverflowingProducts(llvm::Module &module);
Outcome allocateWholeRegisters(llvm::Module &module);
Outcome keepLargeDistances(llvm::Module &module);

// After the back end's own passes over IR, which change the call graph.
Outcome forgetReplacedBuiltins(llvm::Module &slice);
Outcome withdrawIndirectTailCalls(llvm::Module &slice);
Outcome deleteUnreachedFunctions(llvm::Module &slice);

// On machine code.
/// The function must be in SSA form.
Outcome foldOrWithAllOnes(llvm::MachineFunction &function);
Outcome keepNegativeZeroProducts(llvm::MachineFunction &function);
Outcome keepShiftedHalves(llvm::MachineFunction &function);
/// For these two, registers must have been allocated.
Outcome keepCarriesOfStackAddresses(llvm::MachineFunction &function);
Outcome joinLanesBeforeSpills(llvm::MachineFunction &function);
/// These two go before and after MachineSink.
Outcome markFencesAsStores(llvm::MachineFunction &function);
void unmarkFences(llvm::MachineFunction &function);

/// And these around the pass that reserves registers for long branches.
Outcome forbidBranchRegisters(llvm::MachineFunction &function);
void allowBranchRegisters(llvm::MachineFunction &function);

} // namespace offlink::workarounds
