// The files that one link reads and writes.
#pragma once

#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"

#include <map>
#include <set>

namespace offlink {

/// Paths are kept as the user spelled them.
class FileLedger {
public:
  /// Call it before the file is read. Anything but a regular file is passed over.
  void addInput(llvm::StringRef path);
  /// The link's result depends on this input's bytes, so they must not change.
  void watch(llvm::StringRef path);
  /// A folder in which inputs are looked for.
  void addFolder(llvm::StringRef path) { searched.insert(path.str()); }
  /// `purpose` is such as "the report".
  void addOutput(llvm::StringRef path, llvm::StringRef purpose);
  /// An output of another program, which has its own rules for it.
  void addForeignOutput(llvm::StringRef path, llvm::StringRef purpose);

  /// Fails if `path` cannot be written, or is an input or another output.
  llvm::Error checkOutput(llvm::StringRef path, llvm::StringRef purpose) const;
  llvm::Error checkOutputs() const;
  /// Fails if a watched input has changed since it was added.
  llvm::Error checkUnchanged() const;

  std::vector<std::string> inputs() const;
  std::vector<std::string> outputs() const;
  const std::set<std::string> &folders() const { return searched; }

private:
  std::string findObstacle(llvm::StringRef path, llvm::StringRef purpose) const;

  std::map<std::string, llvm::sys::fs::file_status> read;
  std::set<std::string> watched, searched;
  /// Each path, with its purpose.
  std::set<std::pair<std::string, std::string>> written, own;
};

} // namespace offlink
