// Which thread of a loop with a static schedule has its last iteration.
#pragma once

#include "workarounds/Outcome.h"

#include "llvm/IR/Instructions.h"

namespace offlink::workarounds {

/// The calls that start such loops in the function. `prefix` tells those of teams from those of
/// threads.
llvm::SmallVector<llvm::CallInst *> findStaticLoops(llvm::Function &function,
                                                    llvm::StringRef prefix);

/// The loads of the answer that the loop's start gives.
llvm::SmallVector<llvm::LoadInst *> findReadsOfIsLast(llvm::CallInst &loop);

Outcome recomputeLastIterations(llvm::Module &input);

} // namespace offlink::workarounds
