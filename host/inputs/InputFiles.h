// The files and objects of a host link, each searched for device code.
#pragma once

#include "common/FileLedger.h"
#include "common/format/Archive.h"
#include "host/inputs/HostObject.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/FileSystem/UniqueID.h"
#include "llvm/Support/MemoryBuffer.h"

#include <map>
#include <set>

namespace offlink::host {

struct InputFile {
  enum class Format { Object, Archive, SharedLibrary, Text, Other };

  std::string path;
  Format format;
  std::unique_ptr<llvm::MemoryBuffer> buffer;
};

/// An object file, or a member of an archive.
struct HostObject {
  /// As messages name it: "a.o" or "libb.a(c.o)".
  std::string origin;
  /// The file that holds its bytes; for a member of a thin archive, that is not the archive.
  llvm::sys::fs::UniqueID file;
  /// Its name within `file`, if that is an archive. It need not be unique.
  std::string member;
  llvm::StringRef bytes;
  OffloadContents offload;
  /// Linked only if it defines a symbol that is otherwise undefined.
  bool lazy = false;
};

struct HostInputs {
  /// In the order of the link line, each once.
  std::vector<HostObject> objects;
  std::vector<InputFile> files;
  /// Has every path by which one of `files` was reached. The link adds its other files.
  FileLedger ledger;
  /// The libraries that the link line itself names, as paths.
  std::vector<std::string> libraries;
  /// The host linker may read files that were not found here, such as those in its own folders.
  bool incomplete = false;

  std::map<llvm::sys::fs::UniqueID, size_t> fileIndices;
  llvm::BumpPtrAllocator storage;
};

/// Opens files, and adds them and their objects to a HostInputs.
class FileReader {
public:
  explicit FileReader(HostInputs &inputs) : inputs(inputs) {}

  struct Opened {
    InputFile::Format format;
    llvm::StringRef bytes;
    llvm::sys::fs::UniqueID id;
    /// The file had not been opened before, under any path.
    bool isNew;
  };

  /// Refuses pipes and devices, as reading would take their bytes from the host linker.
  llvm::ErrorOr<Opened> open(llvm::StringRef path);
  /// Adds an object, or the members of an archive. Goes on after a damaged member.
  llvm::Error addObjects(llvm::StringRef path, const Opened &file, bool lazy);

private:
  llvm::Error addArchive(llvm::StringRef path, const Opened &file, bool lazy);
  llvm::Error addMember(llvm::StringRef path, const Opened &file, const ArchiveMember &member,
                        bool lazy);
  llvm::Error addObject(llvm::StringRef path, HostObject object);

  HostInputs &inputs;
  /// Finds an object by the address of its bytes.
  llvm::DenseMap<const char *, size_t> objectIndices;
};

/// Adds the objects of one more file, as lazy ones. Does nothing for a file that is known.
llvm::Error addLazyInput(HostInputs &inputs, llvm::StringRef path);

} // namespace offlink::host
