// Keeps the LTO pipeline from running the passes that must wait for, or would undo, the slicing,
// and confines OpenMPOpt.
#pragma once

#include "common/LlvmRelease.h"
#include "device/compile/Diagnostics.h"
#include "workarounds/openmp-opt/Confinement.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"

#include <bitset>

namespace offlink::device {

/// Governs the slice's passes while it lives.
class PassGate final : public llvm::OptPassGate {
public:
  PassGate(llvm::Module &slice, workarounds::Selection selection, Transcript &transcript);
  PassGate(const PassGate &) = delete;
  PassGate &operator=(const PassGate &) = delete;
  ~PassGate() override;

  bool isEnabled() const override { return true; }
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef unit) OFFLINK_PASS_GATE_CONST override;

  /// Fails if the pipeline has ended without a pass that it should have had. The gate knows passes
  /// by name, so such a pass has been renamed and has run unchecked.
  llvm::Error checkHooks(const Job &job) const;

  /// Skips the passes that ran in clang before the plugin took the module. A second run of them
  /// would change what the later ones see, at times for the worse.
  void resumeAfterClang() { isBehindClang = true; }

  void skipIdleOpenMPOpt() { skipsIdleOpenMPOpt = true; }

private:
  mutable bool isBehindClang = false;
  llvm::Module &slice;
  workarounds::Selection selection;
  Transcript &transcript;
  llvm::OptPassGate &next;
  bool usesRuntime, skipsIdleOpenMPOpt = false;
  /// Set while OpenMPOpt runs.
  mutable std::optional<workarounds::Confinement> confinement;
  /// By row of the table of hooks.
  mutable std::bitset<8> seen;
};

} // namespace offlink::device
