// The slices of one image. The plan depends on the inputs alone, never on threads or the cache.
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
  /// Why several kernels share it.
  std::string reason;

  /// All that is compiled in it, in ascending order.
  std::vector<Member> members;
  /// Functions that it calls and that earlier slices compile apart.
  std::vector<NodeId> apartCallees;
  /// Its members that are LDS with an address fixed for the whole image.
  std::vector<NodeId> fixedLds;
  /// The fixed variables that its kernels reach, and the bytes that they leave to them.
  std::vector<NodeId> reservedVariables;
  uint32_t reservedLds = 0;
  bool hasKernels = false;
  /// It may call any escaped function.
  bool open = false;
  /// Its instructions, as an estimate of its compile time.
  uint64_t weight = 0;
};

struct Plan {
  Sharing sharing;
  /// Callees before callers, and slices with kernels last.
  std::vector<Slice> slices;
  llvm::DenseMap<NodeId, uint32_t> definingSlice;
  llvm::DenseMap<NodeId, uint32_t> ldsAddresses;
  /// Unique names for the symbols that leave their input without having a name of their own there.
  llvm::DenseMap<NodeId, std::string> promotedNames;
  bool wholeImage = false;

  /// Empty for a symbol that stays local to its input.
  llvm::StringRef linkName(const Program &program, NodeId node) const;
};

Plan planSlices(const Program &program, bool split);

} // namespace offlink::device
