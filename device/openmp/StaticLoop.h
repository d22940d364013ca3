// A work-sharing loop with a static schedule, as clang asks the runtime for its first chunk.
#pragma once

#include "common/abi/OpenMP.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

namespace offlink::device {

struct StaticLoop {
  llvm::CallInst *start;
  bool isOverTeams;
  /// The first and last iteration of what is dealt out.
  llvm::Value *begin, *end;
  /// The runtime's answer: the first chunk, and the distance to the next.
  llvm::Value *lower, *upper, *stride;

  bool hasSchedule(openmp::Schedule schedule) const;
  llvm::Value *chunk() const { return start->getArgOperand(openmp::loopChunk); }
  /// Whether threads get single iterations in turn.
  bool hasUnitChunks() const;
  bool isFused() const;
  bool isSigned() const { return !start->getCalledFunction()->getName().ends_with("u"); }
};

/// Clang keeps a loop's bounds in memory, as the runtime takes their addresses. This gives the
/// runtime copies, so that the bounds become values.
llvm::SmallVector<StaticLoop, 2> exposeStaticLoops(llvm::Function &function);

/// Makes the only latch, which must have an exit, take that. The loop's analyses are then stale.
void runOnlyOnce(const llvm::Loop &loop);

/// Looks through changes of an integer's width.
llvm::Value *withoutResizing(llvm::Value *value);

} // namespace offlink::device
