// Sorts device images into one group for each image of the program.
#pragma once

#include "common/format/DeviceImage.h"
#include "host/inputs/Selection.h"

#include <set>

namespace offlink::host {

constexpr llvm::StringLiteral ownRuntimeOrigin = "offlink's OpenMP runtime";

struct GroupMember {
  std::string origin;
  llvm::StringRef contents;
  llvm::StringRef features;
  /// Linked only if it defines a symbol that is otherwise undefined.
  bool lazy = false;
  /// It is from offlink's support library.
  bool isSupport = false;

  /// Whether it is offlink's OpenMP device runtime, or from the archive of the toolchain's.
  bool isOpenMPRuntime() const;
  /// For bitcode that the old HIP driver has put in a temporary file.
  void nameAfterSource();
};

/// The inputs of one device link.
struct TargetGroup {
  TargetId target;
  /// The runtimes that will load the image.
  std::set<OffloadKind> kinds;
  std::vector<GroupMember> members;
  /// Whose OpenMP device runtime it has, and why. Both are empty unless it is an OpenMP image.
  struct RuntimeChoice {
    std::string owner, reason;
  } runtimeChoice;

  bool hasOwnRuntime() const { return runtimeChoice.owner == "offlink"; }
};

struct TargetChoice {
  /// Architectures to link even if only archive members have them.
  std::vector<std::string> extracted;
  /// When not empty, all other targets are dropped.
  std::string onlyTriple, onlyArch;
};

/// The error names the objects that another LLVM release compiled.
llvm::Expected<std::vector<TargetGroup>> groupByTarget(const Selection &selection,
                                                       const TargetChoice &choice);

} // namespace offlink::host
