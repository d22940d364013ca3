#include "runtime-stubs/sanitizer/Reports.h"

using namespace llvm;

namespace offlink::stubs {
namespace {

/// The line with its inlined callers' lines, or without debug information the address.
std::string placeOf(const Scene &scene, uint64_t pc) {
  std::string place;
  for (const SourceMap::Frame &frame : scene.sources.framesAt(pc))
    place += frame.file + ":" + std::to_string(frame.line) + " ";
  return place.empty() ? std::to_string(pc) : place;
}

} // namespace

void Reports::add(Kind kind, const Scene &scene, uint64_t first, uint64_t second,
                  function_ref<std::string()> describe) {
  constexpr size_t mostPrinted = 100;
  if (!byAddresses.emplace(kind, first, second).second)
    return;
  std::string one = placeOf(scene, first), other = placeOf(scene, second);
  if (byLines.emplace(kind, std::min(one, other), std::max(one, other)).second &&
      byLines.size() <= mostPrinted)
    print(describe());
}

} // namespace offlink::stubs
