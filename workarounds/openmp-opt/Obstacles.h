// Makes OpenMPOpt assume the worst of calls that it would take for harmless. An obstacle is a call
// of an unknown function, placed before such a call. In the sequential part of a kernel, it keeps
// the kernel generic.
#pragma once

#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

namespace offlink::workarounds {

/// The obstacles stand while this lives.
class Obstacles {
public:
  Obstacles() = default;
  Obstacles(const Obstacles &) = delete;
  Obstacles &operator=(const Obstacles &) = delete;
  ~Obstacles();

  /// `mayFork` says whether those calls may start a parallel region.
  void obstruct(llvm::ArrayRef<llvm::CallBase *> calls, bool mayFork);

private:
  llvm::SmallVector<llvm::Function *, 2> unknowns;
};

/// The calls in the user's code that are `wanted`.
llvm::SmallVector<llvm::CallBase *> findUsersCalls(llvm::Module &slice,
                                                   bool (*wanted)(const llvm::CallBase &));

/// The call that follows, if `instruction` is an obstacle.
const llvm::CallBase *findObstructedCall(const llvm::Instruction &instruction);

} // namespace offlink::workarounds
