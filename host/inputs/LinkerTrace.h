// Reads what GNU ld, gold, lld or mold prints for --trace and --trace-symbol.
#pragma once

#include "host/Workspace.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem/UniqueID.h"

#include <map>

namespace offlink::host {

/// An object as a linker names it: the file, and for an archive the name of the member.
using ObjectName = std::pair<llvm::sys::fs::UniqueID, std::string>;

struct LinkerTrace {
  /// The position of each object among those that the linker listed.
  std::map<ObjectName, size_t> loadOrder;
  /// How often the linker said that an object of this name defines each traced symbol.
  std::map<ObjectName, llvm::StringMap<unsigned>> definitions;
  /// The paths of the files that it listed.
  std::vector<std::string> files;
  /// Empty unless the link failed.
  std::string errors;
};

LinkerTrace readLinkerTrace(const Transcript &transcript);

} // namespace offlink::host
