// The workarounds for OpenMPOpt's faults that are passes over a slice. Each has a file of its own.
#pragma once

#include "workarounds/Outcome.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"

namespace offlink::workarounds {

class Obstacles;
class Screens;

// Before optimisation.
Outcome copyVisibleFunctions(llvm::Module &slice);
Outcome dropImpossibleThreadLimits(llvm::Module &slice);
Outcome moveUnsharedToStack(llvm::Module &slice);

// Before each run of OpenMPOpt.
Outcome hideUsersLoads(llvm::Module &slice, Screens &screens);
Outcome hideWorkersLoads(llvm::Module &slice, Screens &screens);
Outcome hideRecursiveAllocations(llvm::Module &slice, Screens &screens);
Outcome hideLargeAllocations(llvm::Module &slice, Screens &screens);
Outcome obstructTargetWrites(llvm::Module &slice, Obstacles &obstacles);
Outcome obstructIndirectCalls(llvm::Module &slice, Obstacles &obstacles);
Outcome obstructForkingTasks(llvm::Module &slice, Obstacles &obstacles);
Outcome withdrawArgumentMemory(llvm::Module &slice);
Outcome withdrawTailCallsBesideAllocations(llvm::Module &slice);
Outcome spellNullsAsNumbers(llvm::Module &slice);
std::vector<llvm::WeakVH> makeManyStoresVolatile(llvm::Module &slice);

// After each run.
Outcome makeStoresPlain(llvm::ArrayRef<llvm::WeakVH> stores);
Outcome spellNullsAsCasts(llvm::Module &slice);

// After optimisation.
Outcome relaxLdsAlignments(llvm::Module &slice);
Outcome forgetUnusedInputs(llvm::Module &slice);

} // namespace offlink::workarounds
