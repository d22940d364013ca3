// Makes OpenMPOpt assume the worst of the calls that it would take for harmless.
#pragma once

#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

namespace offlink::device {

/// Whether offlink's guards may keep a kernel generic that the stock link would SPMDize.
bool mayStayGenericForOfflink(llvm::Module &slice);

/// The call that follows, if `instruction` is one of the unknown calls below.
const llvm::CallBase *findObstructedCall(const llvm::Instruction &instruction);

/// While this lives, each such call follows one of an unknown function. In the sequential part of a
/// kernel, that keeps the kernel generic.
class Obstacles {
public:
  explicit Obstacles(llvm::Module &slice);
  Obstacles(const Obstacles &) = delete;
  Obstacles &operator=(const Obstacles &) = delete;
  ~Obstacles();

private:
  void obstruct(llvm::ArrayRef<llvm::CallBase *> calls, bool mayFork);

  llvm::SmallVector<llvm::Function *, 2> unknowns;
};

} // namespace offlink::device
