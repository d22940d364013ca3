// Who may call whom in an OpenMP slice, also through the runtime and through pointers.
#pragma once

#include "common/Components.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

namespace offlink {

class OpenMPCalls {
public:
  explicit OpenMPCalls(llvm::Module &slice);

  /// The functions that may be entered again before they return.
  llvm::SetVector<llvm::Function *> recursiveFunctions() const;
  llvm::SetVector<llvm::Function *>
  reachedFrom(const llvm::SetVector<llvm::Function *> &starts) const;
  /// The functions that may start a parallel region before they return.
  llvm::DenseSet<const llvm::Function *> forkingFunctions() const;
  /// The functions that an indirect call may enter.
  llvm::SmallVector<llvm::Function *> indirectCallees() const;
  /// Whether code other than the runtime's makes an indirect call.
  bool callsThroughPointer() const;
  /// Whether an indirect call may lead to a parallel region.
  bool mayForkThroughPointer() const;

private:
  llvm::SetVector<llvm::Function *> follow(llvm::SetVector<uint32_t> reached) const;

  llvm::SmallVector<llvm::Function *> functions;
  /// It has one node more than there are functions, which stands for all indirect calls.
  Graph callees;
};

} // namespace offlink
