// Code that the lanes of a wave may have to run at different turns of a loop.
#pragma once

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/BasicBlock.h"

namespace offlink::device {

struct Section {
  /// The first is its entry.
  llvm::SetVector<llvm::BasicBlock *> blocks;
  /// The blocks that leave it. Each has one successor.
  llvm::SmallVector<llvm::BasicBlock *> ends;
};

/// If other code jumps into the section, it becomes a copy that nothing leads to yet.
void closeSideEntries(Section &section);

struct SectionLoop {
  /// The block before the loop, the one that decides on another turn, and an empty one after it.
  llvm::BasicBlock *before, *latch, *exit;
};

/// Sends the section's ends to the latch. After the loop, each lane goes on where its end led, or
/// at `otherwise` if it has not run the section.
void resumeAfterLoop(const Section &section, SectionLoop loop, llvm::BasicBlock &otherwise);

} // namespace offlink::device
