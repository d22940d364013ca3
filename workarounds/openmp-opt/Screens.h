// Hides values from OpenMPOpt. A screen is a call that stands for its argument, and that no
// analysis can see into.
#pragma once

#include "llvm/IR/Module.h"

namespace offlink::workarounds {

/// The screens stand while this lives.
class Screens {
public:
  explicit Screens(llvm::Module &slice) : slice(slice) {}
  Screens(const Screens &) = delete;
  Screens &operator=(const Screens &) = delete;
  ~Screens();

  void hide(llvm::Use &operand);

private:
  llvm::Module &slice;
  /// By the type that each passes on.
  llvm::SmallDenseMap<llvm::Type *, llvm::Function *> screens;
};

} // namespace offlink::workarounds
