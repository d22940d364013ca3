// A device target, and which targets' code can be linked together. LLVM's areTargetsCompatible is
// symmetric, so it cannot say which target is the more specific, and clang's TargetID.h needs
// libclang-cpp, which is slow to load. Neither merges two targets.
#pragma once

#include "common/abi/Processor.h"

#include "llvm/TargetParser/Triple.h"

#include <map>
#include <optional>

namespace offlink {

/// The beginnings of the vendors' processor names.
constexpr llvm::StringLiteral amdProcessorPrefix = "gfx", nvidiaProcessorPrefix = "sm_";
/// Stands in the place of a processor for SPIR-V, which the runtime compiles for any AMD GPU.
constexpr llvm::StringLiteral spirvProcessor = "amdgcnspirv";
constexpr llvm::StringLiteral nvptxTriple = "nvptx64-nvidia-cuda";

/// Whether a subtarget feature, named without its sign, is part of a target ID.
inline bool isTargetIdFeature(llvm::StringRef name) { return name == "xnack" || name == "sramecc"; }

struct TargetId {
  llvm::Triple triple;
  /// Empty for a CPU, or for code that suits any processor.
  std::string processor;
  /// xnack and sramecc, on or off. Code that leaves one unset runs either way.
  std::map<std::string, bool> features;

  TargetId(llvm::StringRef triple, llvm::StringRef arch);

  /// In canonical form: "gfx90a:sramecc+:xnack-".
  std::string arch() const;
  std::string name() const { return processor.empty() ? triple.str() : arch(); }
  bool isGpu() const { return triple.isAMDGPU() || triple.isNVPTX() || triple.isSPIRV(); }

  /// Null unless offlink can rewrite the budgets of this target's kernels.
  const Processor *budgetedProcessor() const;

  /// Whether code built for this target can be part of an image for `other`.
  bool fits(const TargetId &other) const;
  /// Of two targets that fit a third, the closer one has the higher rank.
  unsigned rank() const;
  /// The least specific target that both fit, if there is one.
  std::optional<TargetId> merge(const TargetId &other) const;

  bool operator==(const TargetId &other) const { return fits(other) && other.fits(*this); }
};

} // namespace offlink
