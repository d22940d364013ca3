// Walks the members of an ordinary or thin archive.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Object/Archive.h"
#include "llvm/Support/Allocator.h"

namespace offlink {

struct ArchiveMember {
  std::string name;
  /// For a member of a thin archive, the file that holds it. That may be an ordinary archive.
  std::string path;
  llvm::StringRef bytes;

  bool isThin() const { return !path.empty(); }
  /// The bytes and the name. They point into the archive, or into `storage`.
  llvm::Expected<llvm::MemoryBufferRef> read(llvm::BumpPtrAllocator &storage) const;
};

bool isThinArchive(llvm::StringRef bytes);

/// Linkers go by the symbol table, and may never meet the damage in an archive.
enum class Damage : uint8_t { None, BeyondDeviceCode };

/// Stops at the first error from `visit`. The identifier of `archive` is its path, by which thin
/// members are found. Errors do not name the archive.
llvm::Error forEachMember(llvm::MemoryBufferRef archive,
                          llvm::function_ref<llvm::Error(const ArchiveMember &)> visit,
                          Damage tolerated = Damage::None);

/// The bytes of the first member; empty for a thin, empty or damaged archive.
llvm::StringRef firstMember(llvm::MemoryBufferRef archive);

/// An ordinary archive of all that a thin one names.
llvm::Expected<std::string> flattenThinArchive(llvm::MemoryBufferRef archive);

/// The files that a thin archive names, as far as it can be read; none for any other file.
std::vector<std::string> thinMemberPaths(llvm::MemoryBufferRef file);

} // namespace offlink
