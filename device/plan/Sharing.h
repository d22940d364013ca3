// Decides, for each symbol, whether slices copy it or share one definition.
#pragma once

#include "common/abi/Amdgpu.h"
#include "device/plan/PlanOptions.h"
#include "device/support/Components.h"

#include "llvm/ADT/DenseSet.h"

namespace offlink::device {

struct Traits {
  /// A function whose address may outlive or leave the kernel that takes it.
  bool escaped = false;
  /// Something uses it other than by a direct call.
  bool addressTaken = false;
  /// A constant table of functions that is only called through. Its entries count as callees.
  bool privateTable = false;
  /// A constant whose address nothing can observe, so that each slice has its own.
  bool copied = false;
  /// The image must have one definition of it, because the host, an alias or a pointer refers to
  /// it.
  bool definedOnce = false;
  /// It, or a callee, may call any escaped function.
  bool callsEscaped = false;
  /// It works only in the slice of the kernel that runs it.
  bool kernelBound = false;
  /// Much code that the inliner would leave as a call.
  bool heavy = false;
  /// Heavy and not kernel-bound, so it is compiled once, in another slice than its callers.
  bool shared = false;
  /// True if so for it or for any callee.
  bool usesLds = false, usesPrintf = false;
  /// Instructions of it and its callees: those that a slice copies with it, and all of them.
  uint64_t copyWeight = 0, wholeWeight = 0;
  /// The largest work-group that runs it.
  uint32_t workGroupSize = 0;
};

struct Sharing {
  std::vector<Traits> traits;
  /// By node: the functions and private tables that it may call, other than through an escaped
  /// address.
  Graph callees;
  Components components;
  std::vector<NodeId> escapedFunctions;
  /// Some escaped function is kernel-bound, so every kernel that may call it joins its slice.
  bool escapedIsKernelBound = false;

  const Traits &operator[](NodeId node) const { return traits[node]; }
};

/// What earlier tries at a plan have shown.
struct Constraints {
  /// LDS variables that must not be given a fixed address.
  llvm::DenseSet<NodeId> movableLds{};
  /// Every escaped function counts as kernel-bound.
  bool bindsEscaped = false;
};

Sharing analyzeSharing(const Program &program, const Thresholds &thresholds,
                       const Constraints &constraints);

} // namespace offlink::device
