// Mends the guards by which an SPMDized kernel lets only one thread write.
#pragma once

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"

namespace offlink::device {

/// Create it before OpenMPOpt runs, and call `repair` after.
class SpmdGuards {
public:
  explicit SpmdGuards(llvm::Module &slice);
  void repair() const;

private:
  llvm::Module &slice;
  /// The calls that ask for a thread's ID, and are not part of a new guard.
  std::vector<llvm::WeakVH> earlierCalls;
  /// Each copy or fill of memory, with the store that stands in for it.
  std::vector<std::pair<llvm::WeakVH, llvm::WeakVH>> standIns;
};

/// The branch of the guard whose only block this is, or null.
llvm::Instruction *guardBefore(llvm::BasicBlock &block);

/// Whether the slice tells a thread's own variables by their addresses. The AMDGPU back end must
/// then leave them on the stack, and not move them to LDS.
bool testsForPrivateAddresses(const llvm::Module &slice);

} // namespace offlink::device
