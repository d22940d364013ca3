#include "common/Files.h"

#include "common/Interrupts.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <fcntl.h>
#include <filesystem>
#include <unistd.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace offlink {
namespace {

constexpr StringLiteral partialPrefix = ".offlink-partial-";

struct Destination {
  std::string path;
  /// One of this process's, if the path stands for it.
  std::optional<int> descriptor;
  bool isStream = false;
  /// Of the regular file that is there already.
  std::optional<fs::file_status> existing;
};

/// Follows symbolic links one at a time, since the last may dangle, or lead from a descriptor to
/// the file that it has open.
ErrorOr<Destination> resolve(StringRef name) {
  if (name == "-")
    return Destination{.descriptor = STDOUT_FILENO, .isStream = true};
  constexpr unsigned mostLinks = 40;
  std::filesystem::path path = name.str();
  for (unsigned links = 0; links < mostLinks; ++links) {
    std::error_code problem;
    std::filesystem::path folder = canonical(absolute(path, problem).parent_path(), problem);
    if (problem)
      return problem;
    path = folder / path.filename();
    if (StringRef(folder.native()).starts_with("/proc/") && folder.filename() == "fd") {
      int number = 0;
      bool isOwn = fs::equivalent(folder.native(), "/proc/self/fd") &&
                   to_integer(path.filename().native(), number, 10);
      return Destination{path, isOwn ? std::optional(number) : std::nullopt, /*isStream=*/true};
    }
    if (std::filesystem::path target = read_symlink(path, problem); !problem) {
      path = folder / target;
      continue;
    }
    fs::file_status status;
    if (fs::status(path.native(), status))
      return Destination{path};
    if (fs::is_directory(status))
      return std::make_error_code(std::errc::is_a_directory);
    return Destination{.path = path, .isStream = !fs::is_regular_file(status), .existing = status};
  }
  return std::make_error_code(std::errc::too_many_symbolic_link_levels);
}

std::error_code writeAndClose(int descriptor, ArrayRef<StringRef> parts) {
  if (descriptor < 0)
    return errnoAsErrorCode();
  raw_fd_ostream out(descriptor, /*shouldClose=*/true);
  for (StringRef part : parts)
    out << part;
  out.close();
  std::error_code problem = out.error();
  out.clear_error();
  return problem;
}

std::error_code append(const Destination &stream, ArrayRef<StringRef> parts) {
  outs().flush();
  return writeAndClose(stream.descriptor ? dup(*stream.descriptor)
                                         : open(stream.path.c_str(), O_WRONLY | O_APPEND),
                       parts);
}

std::error_code replace(const Destination &file, ArrayRef<StringRef> parts, unsigned permissions) {
  InterruptHold hold;
  if (file.existing)
    permissions = file.existing->permissions();
  std::string partial;
  int descriptor = -1;
  do {
    partial = (sys::path::parent_path(file.path) + "/" + partialPrefix + Twine(getpid()) + "-" +
               Twine(sys::Process::GetRandomNumber()))
                  .str();
    descriptor = open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL, permissions);
  } while (descriptor < 0 && errno == EEXIST);
  if (descriptor >= 0 && file.existing) {
    // Anyone may keep a group of their own, but only root another's ownership.
    std::ignore = fs::changeFileOwnership(descriptor, -1, file.existing->getGroup());
    std::ignore = fs::changeFileOwnership(descriptor, file.existing->getUser(), -1);
    std::ignore = fs::setPermissions(descriptor, file.existing->permissions());
  }
  std::error_code problem = writeAndClose(descriptor, parts);
  if (!problem)
    problem = fs::rename(partial, file.path);
  if (problem)
    std::ignore = fs::remove(partial);
  return problem;
}

} // namespace

Expected<std::unique_ptr<MemoryBuffer>> readFile(const Twine &path) {
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/true,
                                    /*IsVolatile=*/true);
  if (!file)
    return createFileError(path, file.getError());
  return std::move(*file);
}

Expected<std::unique_ptr<MemoryBuffer>> mapFile(const Twine &path) {
  auto file = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file)
    return createFileError(path, file.getError());
  return std::move(*file);
}

Error writeFile(const Twine &path, ArrayRef<StringRef> parts, unsigned permissions) {
  ErrorOr<Destination> destination = resolve(path.str());
  if (!destination)
    return createFileError(path, destination.getError());
  std::error_code problem = destination->isStream ? append(*destination, parts)
                                                  : replace(*destination, parts, permissions);
  return problem ? createFileError(path, problem) : Error::success();
}

Expected<std::string> destinationOf(StringRef path) {
  ErrorOr<Destination> destination = resolve(path);
  if (!destination)
    return errorCodeToError(destination.getError());
  return destination->isStream ? "" : destination->path;
}

bool isPartialFile(StringRef name) { return name.starts_with(partialPrefix); }

} // namespace offlink
