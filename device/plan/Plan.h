// The slices of one image. The plan depends on the inputs alone, never on timing or the cache.
#pragma once

#include "device/plan/Sharing.h"

#include "llvm/ADT/DenseMap.h"

namespace offlink::device {

enum class Role : uint8_t {
  /// A private copy.
  Copy,
  /// The one definition in the image.
  Define,
  /// Defined by another slice, but its value or body may be folded or inlined here.
  Show,
};

struct Member {
  NodeId node;
  Role role;
};

struct Slice {
  /// What it defines for the image.
  std::vector<NodeId> defined;
  /// It defines the kernels that run constructors and destructors.
  bool startup = false;
  /// It calls no shared function, but copies them all.
  bool selfContained = false;
  /// It defines shared functions, which get the answers to thread queries from their callers.
  bool isShared = false;
  /// It defines nothing, and describes the types that the other slices only name.
  bool holdsDebugTypes = false;
  /// Why several kernels share it.
  std::string reason;

  /// All that is compiled in it, in ascending order.
  std::vector<Member> members;
  /// The shared functions that it calls. Earlier slices define them.
  std::vector<NodeId> sharedCallees;
  /// Its members that are LDS with an address fixed for the whole image.
  std::vector<NodeId> fixedLds;
  /// The fixed LDS that its kernels reach, and the size of the block that each kernel reserves for
  /// it.
  std::vector<NodeId> reservedVariables;
  uint32_t reservedLds = 0;
  bool hasKernels = false;
  /// It may call any escaped function.
  bool callsEscaped = false;
  /// Its instructions, as an estimate of its compile time.
  uint64_t weight = 0;
};

struct Plan {
  const Program *planned;
  PlanOptions options;
  Sharing sharing;
  /// Callees before callers, and slices with kernels last.
  std::vector<Slice> slices;
  llvm::DenseMap<NodeId, uint32_t> definingSlice;
  llvm::DenseMap<NodeId, uint32_t> ldsAddresses;
  /// Global names that we give to symbols which another slice or input uses, but which are local
  /// or have lost their name to another definition.
  llvm::DenseMap<NodeId, std::string> promotedNames;
  bool wholeImage = false;

  const Program &program() const { return *planned; }
  const ImageRequest &request() const { return *planned->request; }
  /// Whether the kernel's slice compiles all the code that the kernel may run.
  bool isSelfContained(NodeId kernel) const;
  /// Empty for a symbol that stays local to its input.
  llvm::StringRef linkName(NodeId node) const;
};

/// Such as "kernel step(int*) in a.o".
std::string nameSlice(const Plan &plan, const Slice &slice);

/// The start of the names of a slice's files under --save-temps.
std::string sliceTempsPrefix(llvm::StringRef prefix, const Plan &plan, size_t slice);

Plan planSlices(const Program &program, const PlanOptions &options);

/// For assertions. Prints each rule of slicing that the plan breaks.
bool keepsInvariants(const Plan &plan);

} // namespace offlink::device
