// In an SPMDized kernel all threads run the sequential part, each with its own copy of the local
// variables. A guard is the branch that lets only thread 0 make a write there. A barrier follows
// it. Three workarounds mend the guards that OpenMPOpt makes.
#pragma once

#include "workarounds/Outcome.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"

namespace offlink::workarounds {

/// Create it before OpenMPOpt runs, and ask it after.
class NewGuards {
public:
  explicit NewGuards(llvm::Module &slice);
  llvm::SmallVector<llvm::Instruction *> find() const;

private:
  llvm::Module &slice;
  /// The calls that asked for a thread's ID before.
  std::vector<llvm::WeakVH> earlierCalls;
};

/// The guard whose only block this is, or null.
llvm::Instruction *guardBefore(llvm::BasicBlock &block);

Outcome addBarriersBefore(llvm::ArrayRef<llvm::Instruction *> guards);

/// Each copy or fill of memory, with the store that stands in for it.
using StandIns = std::vector<std::pair<llvm::WeakVH, llvm::WeakVH>>;
/// The first runs before OpenMPOpt, and the second after.
StandIns addStandInsForCopies(llvm::Module &slice);
Outcome moveCopiesIntoGuards(const StandIns &standIns, llvm::ArrayRef<llvm::Instruction *> guards);

/// The first runs before OpenMPOpt, and the second after.
void separateResultsFromWrites(llvm::Module &slice);
Outcome repeatPrivateStores(llvm::ArrayRef<llvm::Instruction *> guards);
/// Whether the slice tells a thread's own variables by their addresses. The AMDGPU back end must
/// then leave them on the stack, and not move them to LDS.
bool testsForPrivateAddresses(const llvm::Module &slice);

} // namespace offlink::workarounds
