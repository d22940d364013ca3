// Walks the members of an ordinary or thin archive.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Object/Archive.h"
#include "llvm/Support/Allocator.h"

namespace offlink {

class ArchiveMember {
public:
  explicit ArchiveMember(const llvm::object::Archive::Child &child) : child(child) {}

  llvm::Expected<llvm::StringRef> name() const { return child.getName(); }
  /// A member of a thin archive only names a file.
  bool isThin() const { return child.getParent()->isThin(); }
  /// The file that a thin member names.
  llvm::Expected<std::string> path() const { return child.getFullName(); }
  /// The bytes and the name. They point into the archive, but a thin member's bytes into `storage`.
  llvm::Expected<llvm::MemoryBufferRef> read(llvm::BumpPtrAllocator &storage) const;

private:
  const llvm::object::Archive::Child &child;
};

bool isThinArchive(llvm::StringRef bytes);

/// Stops at the first error from `visit`. The identifier of `archive` is its path, by which thin
/// members are found. Errors do not name the archive.
llvm::Error forEachMember(llvm::MemoryBufferRef archive,
                          llvm::function_ref<llvm::Error(const ArchiveMember &)> visit);

/// The bytes of the first member; empty for a thin, empty or damaged archive.
llvm::StringRef firstMember(llvm::MemoryBufferRef archive);

/// The files that a thin archive names, as far as it can be read; none for any other file.
std::vector<std::string> thinMemberPaths(llvm::MemoryBufferRef file);

} // namespace offlink
