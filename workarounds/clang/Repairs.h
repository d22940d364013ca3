// The workarounds for clang's faults that are passes over a module. Each has a file of its own.
#pragma once

#include "workarounds/Outcome.h"

#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

namespace offlink::workarounds {

// For an input.
Outcome passUnionsWhole(llvm::Module &input);
Outcome enlargePrivateReferences(llvm::Module &input);
Outcome dropCastsOfReferencedPointers(llvm::Module &input);
Outcome letSharedVariablesAlias(llvm::Module &input);
Outcome keepOrderedIterationsApart(llvm::Module &input);
Outcome narrowShuffledStores(llvm::Module &input);
Outcome dropStrayLocations(llvm::Module &input);
Outcome globalizeCopiedVariables(llvm::Module &input);
Outcome shareTeamsLastPrivates(llvm::Module &input);
Outcome passFlatAddressesToTasks(llvm::Module &input);

// For an OpenMP slice, before optimisation.
Outcome dropFalseNoRecurse(llvm::Module &slice);
Outcome startRuntimeForConstructors(llvm::Module &slice);
Outcome padAlignedVariables(llvm::Module &slice);
Outcome repairByValueArguments(llvm::Module &slice);

Outcome buildResultsInVariables(llvm::Module &input);

// The first is for a compile, and the second for any slice before optimisation.
Outcome returnObjectsInPlaceWithinFile(llvm::Module &input);
Outcome returnObjectsInPlace(llvm::Module &slice);

// For an optimised slice.
Outcome giveGenericKernelsAWave(const llvm::TargetMachine &machine, llvm::Module &slice);
Outcome dropNoRecurseInCycles(llvm::Module &slice);

} // namespace offlink::workarounds
