// Sorts device images into one group for each image of the program.
#pragma once

#include "common/format/DeviceImage.h"
#include "host/inputs/Selection.h"

#include <set>

namespace offlink::host {

struct GroupMember {
  std::string origin;
  llvm::StringRef contents;
  llvm::StringRef features;
  /// Linked only if it defines a symbol that is otherwise undefined.
  bool lazy = false;
  /// It is from offlink's support library.
  bool isSupport = false;

  /// Whether it is from the archive in which LLVM 19 ships its OpenMP device runtime.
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
