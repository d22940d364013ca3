#include "device/schedule/Cache.h"

#include "common/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <fcntl.h>
#include <sys/stat.h>

using namespace llvm;

namespace offlink::device {
namespace {

std::string checksum(StringRef path, StringRef contents) {
  XXH128_hash_t sum = xxh3_128bits(arrayRefFromStringRef(contents));
  sum.low64 ^= xxh3_64bits(sys::path::filename(path));
  return {reinterpret_cast<const char *>(&sum), sizeof sum};
}

} // namespace

Cache::Cache(bool enabled) {
  if (!enabled)
    return;
  consumeError(CacheFolder::open().moveInto(folder));
  build = buildDigest();
}

std::string Cache::pathOf(StringRef key) const {
  return folder->pathOfEntry(digestOf((build + key).str()));
}

std::optional<std::string> Cache::get(StringRef key) const {
  if (!folder)
    return std::nullopt;
  std::string path = pathOf(key);
  auto file = expectedToOptional(readFile(path));
  if (!file || (*file)->getBufferSize() < sizeof(XXH128_hash_t))
    return std::nullopt;
  StringRef stored = (*file)->getBuffer(), contents = stored.drop_back(sizeof(XXH128_hash_t));
  if (!stored.ends_with(checksum(path, contents)))
    return std::nullopt;
  // The time of modification is that of the last use, as most mounts keep no time of access. It can
  // be set for another user's entry only by writing that anew.
  if (utimensat(AT_FDCWD, path.c_str(), nullptr, 0) && is_contained({EACCES, EPERM}, errno))
    folder->store(path, stored);
  return contents.str();
}

void Cache::put(StringRef key, StringRef contents) {
  if (!folder)
    return;
  std::string path = pathOf(key);
  folder->store(path, {contents, checksum(path, contents)});
}

void Cache::countSlices(uint64_t found, uint64_t compiled) {
  if (folder)
    folder->countSlices(found, compiled);
}

} // namespace offlink::device
