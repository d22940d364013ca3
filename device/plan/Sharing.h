// Decides, for each symbol, whether slices copy it or share one definition.
#pragma once

#include "common/Components.h"
#include "common/abi/Amdgpu.h"
#include "device/plan/PlanOptions.h"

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
  /// The stock link would leave its calls as calls, and compile it once.
  bool heavy = false;
  /// Heavy and not kernel-bound, so it is compiled once, in another slice than its callers.
  bool shared = false;
  /// True if so for it or for any callee.
  bool usesLds = false, usesPrintf = false;
  /// Instructions of it and its callees: those that a slice copies with it, and all of them.
  uint64_t copyWeight = 0, wholeWeight = 0;
  /// Those of it and the callees that will be inlined into it.
  uint64_t bodyWeight = 0;
  /// The OpenMP runtime's thread queries that it or a callee calls. They do not make it
  /// kernel-bound, as a shared function can be given the answers as arguments.
  llvm::SmallVector<NodeId, 0> queries;
  /// The largest work-group that runs it.
  uint32_t workGroupSize = 0;
  /// In a compile, the lowest occupancy that the kernels which run it ask for. 0 if one does not
  /// ask.
  uint32_t leastWaves = 0;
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
  /// Tables whose entries would be copied too often, unless they escape.
  llvm::DenseSet<NodeId> sharedTables{};
  /// Every escaped function counts as kernel-bound.
  bool bindsEscaped = false;
};

Sharing analyzeSharing(const Program &program, const Thresholds &thresholds,
                       const Constraints &constraints);

} // namespace offlink::device
