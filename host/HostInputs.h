// The files of a host link: found as the host linker finds them, and searched for device code.
#pragma once

#include "host/HostObject.h"
#include "host/LinkLine.h"

#include "llvm/Support/FileSystem/UniqueID.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/TargetParser/Triple.h"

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
  /// The host linker takes it only if it needs it.
  bool lazy = false;
};

struct HostInputs {
  /// In the order of the link line, each once.
  std::vector<HostObject> objects;
  std::vector<InputFile> files;
  /// Every path by which one of `files` was reached.
  std::set<std::string> paths;
  /// The libraries that the link line itself names, as paths.
  std::vector<std::string> libraries;
  /// The host linker may read files that were not found here, such as those in its own folders.
  bool incomplete = false;

  std::map<llvm::sys::fs::UniqueID, size_t> fileIndices;
  llvm::BumpPtrAllocator storage;
};

/// The error names every damaged file, and `inputs` then holds the others. A missing file is left
/// for the host linker to report.
llvm::Error readHostInputs(const LinkLine &line, const llvm::Triple &host, HostInputs &inputs);

/// Adds the objects of one more file, as lazy ones. Does nothing for a file that is known.
llvm::Error addLazyInput(HostInputs &inputs, llvm::StringRef path);

} // namespace offlink::host
