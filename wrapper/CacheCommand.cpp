#include "wrapper/CacheCommand.h"

#include "common/Errors.h"
#include "device/schedule/CacheFolder.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace llvm;
using offlink::device::CacheFolder;

namespace offlink {
namespace {

constexpr StringLiteral usage =
    R"(usage: offlink cache [stats]     Show the folder, its size, and slices found and compiled
       offlink cache limit SIZE  Keep it under SIZE bytes; K, M, G or T multiplies by 1024s
       offlink cache clear       Remove every entry that you may

The folder is $OFFLINK_CACHE_DIR, or "offlink" in your cache directory.
)";
constexpr StringLiteral units = "KMGT";

Expected<uint64_t> parseSize(StringRef text) {
  StringRef rest = text;
  uint64_t size = 0;
  bool invalid = rest.consumeInteger(10, size);
  if (size_t unit = rest.empty() ? StringRef::npos : units.find_insensitive(rest.front());
      !invalid && unit != StringRef::npos) {
    size = SaturatingMultiply(size, uint64_t{1024} << (10 * unit), &invalid);
    rest = rest.drop_front();
    rest.consume_front("i");
  }
  if (invalid || !(rest.empty() || rest.equals_insensitive("B")))
    return failure("'" + text + "' is not a size, such as 500M or 20G");
  return size;
}

std::string formatSize(uint64_t bytes) {
  size_t power = std::min<size_t>(bytes ? Log2_64(bytes) / 10 : 0, units.size());
  if (!power)
    return formatv("{0} B", bytes);
  return formatv("{0:F1} {1}iB", std::ldexp(bytes, -10 * static_cast<int>(power)),
                 units[power - 1]);
}

Error printStatistics(CacheFolder &folder) {
  device::CacheStatistics statistics = folder.statistics();
  outs() << "folder:  " << statistics.folder << "\nentries: " << statistics.entries
         << "\nsize:    " << formatSize(statistics.bytes)
         << "\nlimit:   " << formatSize(statistics.limit) << "\nhits:    " << statistics.hits
         << "\nmisses:  " << statistics.misses << '\n';
  return Error::success();
}

Error clear(CacheFolder &folder) {
  if (Error error = folder.clear())
    return error;
  if (uint64_t left = folder.statistics().entries)
    outs() << "entries left, which belong to other users: " << left << '\n';
  return Error::success();
}

Error withFolder(function_ref<Error(CacheFolder &)> action) {
  auto folder = CacheFolder::open();
  return folder ? action(**folder) : folder.takeError();
}

} // namespace

Error cacheCommand(ArrayRef<const char *> arguments) {
  StringRef action = arguments.empty() ? "stats" : arguments.front();
  action.consume_front("--");
  if (action == "limit" && arguments.size() == 2) {
    Expected<uint64_t> limit = parseSize(arguments[1]);
    return limit ? withFolder([&](CacheFolder &folder) { return folder.setLimit(*limit); })
                 : limit.takeError();
  }
  if (action == "stats" && arguments.size() < 2)
    return withFolder(printStatistics);
  if (action == "clear" && arguments.size() == 1)
    return withFolder(clear);
  if (action != "help" && action != "-h")
    return failure("expected 'stats', 'limit SIZE' or 'clear'; see 'offlink cache --help'");
  outs() << usage;
  return Error::success();
}

} // namespace offlink
