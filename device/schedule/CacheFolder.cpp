// One small file counts the bytes in the folder. An entry is counted before it is written, and both
// happen under that file's lock, so the count is never too low, however a link ends. When the count
// reaches the limit, a scan of the folder corrects it.

#include "device/schedule/CacheFolder.h"

#include "common/Files.h"
#include "device/support/Digest.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"

#include <fcntl.h>
#include <unistd.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace offlink::device {
namespace {

constexpr uint64_t defaultLimit = uint64_t{5} << 30;
constexpr uint64_t blockSize = 4096;
constexpr StringLiteral entryPrefix = "offlink-entry-", limitName = "/offlink-limit",
                        usageName = "/offlink-usage";

struct Entry {
  std::string path;
  uint64_t bytes;
  sys::TimePoint<> lastUse;
  uid_t owner;
};

uint64_t sizeOnDisk(uint64_t bytes) { return alignTo(std::max<uint64_t>(bytes, 1), blockSize); }

uint64_t sizeOnDisk(ArrayRef<StringRef> parts) {
  uint64_t bytes = 0;
  for (StringRef part : parts)
    bytes += part.size();
  return sizeOnDisk(bytes);
}

/// The folder may hold a user's files too.
bool isOurs(StringRef name) {
  return isPartialFile(name) || (name.consume_front(entryPrefix) &&
                                 name.size() == 2 * digestBytes && all_of(name, isHexDigit));
}

std::vector<Entry> listEntries(StringRef folder) {
  std::vector<Entry> entries;
  std::error_code problem;
  for (fs::directory_iterator file(folder, problem, /*follow_symlinks=*/false), end;
       !problem && file != end; file.increment(problem))
    if (isOurs(sys::path::filename(file->path())))
      if (auto status = file->status(); status && fs::is_regular_file(*status))
        entries.push_back({file->path(), sizeOnDisk(status->getSize()),
                           status->getLastModificationTime(), status->getUser()});
  return entries;
}

uint64_t readLimit(StringRef folder) {
  uint64_t limit = 0;
  auto file = expectedToOptional(readFile(folder + limitName));
  return file && to_integer((*file)->getBuffer().trim(), limit, 10) ? limit : defaultLimit;
}

/// Whoever may use the folder must be able to count, whatever the umask of its first user.
int openUsageFile(StringRef folder) {
  int file = ::open((folder + usageName).str().c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW,
                    fs::owner_read | fs::owner_write);
  if (ErrorOr<fs::perms> access = fs::getPermissions(folder); access && file >= 0)
    std::ignore = fs::setPermissions(file, *access & (fs::all_read | fs::all_write));
  return file;
}

} // namespace

struct CacheFolder::Usage {
  uint64_t hits = 0, misses = 0, bytes = 0, checksum = 0;

  uint64_t sum() const {
    return xxh3_64bits(StringRef(reinterpret_cast<const char *>(this), offsetof(Usage, checksum)));
  }
};

Expected<std::unique_ptr<CacheFolder>> CacheFolder::open() {
  SmallString<128> folder(sys::Process::GetEnv("OFFLINK_CACHE_DIR").value_or(""));
  bool isDefault = folder.empty();
  if (isDefault) {
    if (!sys::path::cache_directory(folder) || !sys::path::is_absolute(folder))
      return createStringError("there is no cache folder: set HOME or OFFLINK_CACHE_DIR");
    sys::path::append(folder, "offlink");
  }
  fs::file_status status;
  std::error_code problem = fs::create_directories(folder, /*IgnoreExisting=*/true, fs::owner_all);
  if (!problem)
    problem = fs::status(folder, status);
  if (problem)
    return createFileError(folder, problem);
  // Whoever can write to the cache can put code into the user's programs.
  if (isDefault && (status.getUser() != geteuid() ||
                    (status.permissions() & (fs::group_write | fs::others_write))))
    return createFileError(folder, createStringError("other users can write to this folder"));
  return std::make_unique<CacheFolder>(std::string(folder));
}

CacheFolder::CacheFolder(std::string folder)
    : path(std::move(folder)), limit(readLimit(path)), usageFile(openUsageFile(path)) {}

CacheFolder::~CacheFolder() {
  // Freeing a tenth at a time keeps scans of the folder rare.
  if (!waiting.empty())
    update([&](Usage &usage) {
      usage.bytes = evictDownTo(limit - std::max(waitingBytes, limit / 10));
      save(usage);
    });
  for (const auto &[entry, contents] : waiting)
    storeIfRoom(entry, StringRef(contents));
  close(usageFile);
}

std::string CacheFolder::pathOfEntry(StringRef digest) const {
  return (path + "/" + entryPrefix + digest).str();
}

/// Some file systems have no locks, and then the count is only a good guess.
void CacheFolder::update(function_ref<void(Usage &)> change) {
  // A link that was suspended with the lock must not hold up each of this one's entries.
  if (usageFile >= 0 &&
      fs::tryLockFile(usageFile, std::chrono::seconds(5)) == std::errc::no_lock_available &&
      is_contained({EACCES, EAGAIN}, errno))
    close(std::exchange(usageFile, -1));
  if (usageFile < 0)
    return;
  Usage usage;
  if (pread(usageFile, &usage, sizeof usage, 0) != sizeof usage || usage.checksum != usage.sum())
    usage = {.bytes = evictDownTo(limit)};
  change(usage);
  std::ignore = fs::unlockFile(usageFile);
}

bool CacheFolder::save(Usage usage) const {
  usage.checksum = usage.sum();
  return pwrite(usageFile, &usage, sizeof usage, 0) == sizeof usage;
}

/// Removes the least recently used entries, and returns the size of those that are left.
uint64_t CacheFolder::evictDownTo(uint64_t bytes) const {
  std::vector<Entry> entries = listEntries(path);
  sort(entries, [](const Entry &a, const Entry &b) { return a.lastUse < b.lastUse; });
  uint64_t left = 0;
  for (const Entry &entry : entries)
    left += entry.bytes;
  for (const Entry &entry : entries)
    if (left > bytes && !fs::remove(entry.path))
      left -= entry.bytes;
  return left;
}

bool CacheFolder::storeIfRoom(StringRef entry, ArrayRef<StringRef> parts) {
  bool hasRoom = true;
  update([&](Usage &usage) {
    usage.bytes += sizeOnDisk(parts);
    hasRoom = usage.bytes <= limit;
    // writeFile would follow a link that another user has left here.
    if (hasRoom && save(usage) && !fs::is_symlink_file(entry))
      consumeError(writeFile(entry, parts));
  });
  return hasRoom;
}

void CacheFolder::store(StringRef entry, ArrayRef<StringRef> parts) {
  if (storeIfRoom(entry, parts) || waitingBytes + sizeOnDisk(parts) > limit)
    return;
  waiting.emplace_back(entry, join(parts, ""));
  waitingBytes += sizeOnDisk(parts);
}

void CacheFolder::countSlices(uint64_t hits, uint64_t misses) {
  update([&](Usage &usage) {
    usage.hits += hits;
    usage.misses += misses;
    save(usage);
  });
}

CacheStatistics CacheFolder::statistics() {
  CacheStatistics result{.folder = path, .limit = limit};
  update([&](const Usage &usage) { result.hits = usage.hits, result.misses = usage.misses; });
  for (const Entry &entry : listEntries(path)) {
    ++result.entries;
    result.bytes += entry.bytes;
  }
  return result;
}

Error CacheFolder::setLimit(uint64_t bytes) {
  if (Error error = writeFile(path + limitName, {utostr(bytes), "\n"}))
    return error;
  // It holds for all users.
  std::ignore = fs::setPermissions(path + limitName, fs::all_read | fs::owner_write);
  limit = bytes;
  update([&](Usage &usage) {
    usage.bytes = evictDownTo(limit);
    save(usage);
  });
  return Error::success();
}

Error CacheFolder::clear() {
  Error outcome = Error::success();
  // In a shared folder, only its owner may be allowed to remove an entry.
  for (const Entry &entry : listEntries(path))
    if (std::error_code problem = fs::remove(entry.path);
        problem && entry.owner == geteuid() && !outcome)
      outcome = createFileError(entry.path, problem);
  update([&](Usage &) { save({.bytes = evictDownTo(limit)}); });
  return outcome;
}

} // namespace offlink::device
