#include "device/schedule/Cache.h"

#include "common/Files.h"
#include "device/support/Serial.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"

#include <unistd.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace offlink::device {
namespace {

constexpr uint64_t defaultLimit = uint64_t{5} << 30;
constexpr uint64_t blockSize = 4096;
/// Only files with this prefix are ever deleted, as the folder may hold a user's files too.
constexpr StringLiteral entryPrefix = "offlink-entry-";

struct Counters {
  uint64_t hits = 0, misses = 0;
  /// The size found by the last scan, plus all that was written since.
  uint64_t bytes = 0;
  static void fields(auto &self, auto &visit) { visit(self.hits, self.misses, self.bytes); }
};

struct Entry {
  std::string path;
  uint64_t bytes;
  sys::TimePoint<> lastUse;
};

std::string countersPath(StringRef folder) { return (folder + "/offlink-counters").str(); }
std::string limitPath(StringRef folder) { return (folder + "/offlink-limit").str(); }

Expected<std::string> openFolder() {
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
  return std::string(folder);
}

std::optional<std::string> tryRead(const Twine &path) {
  auto file = expectedToStdOptional(readFile(path));
  return file ? std::optional((*file)->getBuffer().str()) : std::nullopt;
}

/// A temporary file left by a killed link has the entries' prefix, so it is evicted like them.
std::error_code replaceFile(StringRef folder, const Twine &path, ArrayRef<StringRef> parts) {
  SmallString<128> temporary;
  int descriptor = -1;
  std::error_code problem;
  do {
    temporary = {folder,
                 "/",
                 entryPrefix,
                 "part-",
                 utohexstr(sys::Process::getProcessId()),
                 "-",
                 utohexstr(sys::Process::GetRandomNumber())};
    problem = fs::openFileForWrite(temporary, descriptor, fs::CD_CreateNew);
  } while (problem == std::errc::file_exists);
  if (problem)
    return problem;
  raw_fd_ostream out(descriptor, /*shouldClose=*/true);
  for (StringRef part : parts)
    out << part;
  out.close();
  problem = out.has_error() ? out.error() : fs::rename(temporary, path);
  out.clear_error();
  if (problem)
    std::ignore = fs::remove(temporary);
  return problem;
}

std::string checksum(StringRef path, StringRef contents) {
  XXH128_hash_t sum = xxh3_128bits(arrayRefFromStringRef(contents));
  sum.low64 ^= xxh3_64bits(sys::path::filename(path));
  return {reinterpret_cast<const char *>(&sum), sizeof sum};
}

uint64_t readLimit(StringRef folder) {
  uint64_t limit = 0;
  return to_integer(StringRef(tryRead(limitPath(folder)).value_or("")).trim(), limit, 10)
             ? limit
             : defaultLimit;
}

std::optional<Counters> readCounters(StringRef folder) {
  return deserialize<Counters>(tryRead(countersPath(folder)).value_or(""));
}

std::vector<Entry> listEntries(StringRef folder) {
  std::vector<Entry> entries;
  std::error_code problem;
  for (fs::directory_iterator file(folder, problem), end; !problem && file != end;
       file.increment(problem)) {
    if (!sys::path::filename(file->path()).starts_with(entryPrefix))
      continue;
    if (ErrorOr<fs::basic_file_status> status = file->status())
      entries.push_back(
          {file->path(), alignTo(status->getSize(), blockSize),
           std::max(status->getLastAccessedTime(), status->getLastModificationTime())});
  }
  return entries;
}

/// Keeps the most recently used entries that fit, and returns their size.
uint64_t evictDownTo(StringRef folder, uint64_t limit) {
  std::vector<Entry> entries = listEntries(folder);
  sort(entries, [](const Entry &a, const Entry &b) { return a.lastUse > b.lastUse; });
  uint64_t seen = 0, kept = 0;
  for (const Entry &entry : entries) {
    seen += std::max(entry.bytes, blockSize);
    if (seen <= limit || fs::remove(entry.path))
      kept += entry.bytes;
  }
  return kept;
}

/// Runs `change` on the counters, under a lock where the file system has locks.
void updateCounters(StringRef folder, function_ref<void(Counters &)> change) {
  int lock = -1;
  if (fs::openFileForWrite(folder + "/offlink-lock", lock, fs::CD_OpenAlways))
    return;
  std::ignore = fs::tryLockFile(lock, std::chrono::seconds(2));
  std::optional<Counters> counters = readCounters(folder);
  if (!counters)
    counters = Counters{.bytes = evictDownTo(folder, readLimit(folder))};
  change(*counters);
  std::ignore = replaceFile(folder, countersPath(folder), {serialize(*counters)});
  std::ignore = sys::Process::SafelyCloseFileDescriptor(lock);
}

} // namespace

Cache::Cache(bool enabled) {
  if (!enabled)
    return;
  folder = expectedToStdOptional(openFolder()).value_or("");
  build = buildDigest();
}

std::string Cache::pathOf(StringRef key) const {
  return (folder + "/" + entryPrefix + digestOf((build + key).str())).str();
}

std::optional<std::string> Cache::get(StringRef key) const {
  if (folder.empty())
    return std::nullopt;
  std::string path = pathOf(key);
  std::optional<std::string> stored = tryRead(path);
  if (!stored || stored->size() < sizeof(XXH128_hash_t))
    return std::nullopt;
  StringRef contents = StringRef(*stored).drop_back(sizeof(XXH128_hash_t));
  if (!StringRef(*stored).ends_with(checksum(path, contents)))
    return std::nullopt;
  stored->resize(contents.size());
  return stored;
}

void Cache::put(StringRef key, StringRef contents) {
  if (folder.empty())
    return;
  std::string path = pathOf(key);
  if (!replaceFile(folder, path, {contents, checksum(path, contents)}))
    bytesWritten += alignTo(contents.size() + sizeof(XXH128_hash_t), blockSize);
}

Cache::~Cache() {
  if (folder.empty())
    return;
  updateCounters(folder, [&](Counters &counters) {
    counters.hits += hits;
    counters.misses += misses;
    counters.bytes += bytesWritten;
    // Freeing a tenth at a time keeps scans of the folder rare.
    if (uint64_t limit = readLimit(folder); counters.bytes > limit)
      counters.bytes = evictDownTo(folder, limit - limit / 10);
  });
}

Expected<CacheStatistics> Cache::statistics() {
  Expected<std::string> folder = openFolder();
  if (!folder)
    return folder.takeError();
  Counters counters = readCounters(*folder).value_or(Counters{});
  CacheStatistics result{.folder = *folder,
                         .limit = readLimit(*folder),
                         .hits = counters.hits,
                         .misses = counters.misses};
  for (const Entry &entry : listEntries(*folder)) {
    ++result.entries;
    result.bytes += entry.bytes;
  }
  return result;
}

Error Cache::setLimit(uint64_t bytes) {
  Expected<std::string> folder = openFolder();
  if (!folder)
    return folder.takeError();
  if (std::error_code problem = replaceFile(*folder, limitPath(*folder), {utostr(bytes), "\n"}))
    return createFileError(limitPath(*folder), problem);
  updateCounters(*folder,
                 [&](Counters &counters) { counters.bytes = evictDownTo(*folder, bytes); });
  return Error::success();
}

Error Cache::clear() {
  Expected<std::string> folder = openFolder();
  if (!folder)
    return folder.takeError();
  for (const Entry &entry : listEntries(*folder))
    if (std::error_code problem = fs::remove(entry.path))
      return createFileError(entry.path, problem);
  updateCounters(*folder, [](Counters &counters) { counters = {}; });
  return Error::success();
}

} // namespace offlink::device
