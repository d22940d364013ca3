// The placeholder under which an OpenMP kernel is compiled.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace offlink::device {

/// An OpenMP kernel's name holds its file's inode and its line, which change more often than its
/// code. It is compiled under a placeholder, and gets its name back in the object.
struct Renaming {
  std::string from, to;

  /// Replaces each `from`, also inside the names that clang derives from it.
  std::string apply(llvm::StringRef text) const;
  Renaming inverse() const { return {to, from}; }
  static void fields(auto &self, auto &visit) { visit(self.from, self.to); }
};

} // namespace offlink::device
