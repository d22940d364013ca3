// Takes the 64-bit divisions out of loops with `collapse`.
#pragma once

#include "llvm/IR/Instructions.h"

namespace offlink::device {

/// A loop's counter, which is never negative.
struct SteppedCounter {
  llvm::PHINode *value;
  /// It is less than 2^32, as a launch has fewer threads.
  llvm::Value *step;
  /// So is the counter's first value.
  bool startsLow;
};

/// The counters are all in one function.
void stepCollapsedCounters(llvm::ArrayRef<SteppedCounter> counters);

} // namespace offlink::device
