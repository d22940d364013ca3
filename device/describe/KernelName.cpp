#include "device/describe/KernelName.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace offlink::device {
namespace {

/// The demangler recurses once for each level of nesting.
constexpr size_t longestDemangled = 16384;

/// Reads "__omp_offloading_DEVICE_INODE_FUNCTION_lLINE[_REPEAT]".
bool readRegion(StringRef symbol, KernelName &name) {
  if (!symbol.consume_front("__omp_offloading_"))
    return false;
  StringRef rest = symbol.split('_').second.split('_').second;
  auto [function, position] = rest.rsplit("_l");
  auto [lineText, repeatText] = position.split('_');
  unsigned line = 0, repeat = 0;
  if (lineText.getAsInteger(10, line) || line == 0 ||
      (!repeatText.empty() && repeatText.getAsInteger(10, repeat)))
    return false;
  name.function = function;
  name.unit = symbol.drop_back(rest.size());
  name.line = line;
  name.repeat = repeat;
  return true;
}

} // namespace

KernelName::KernelName(StringRef symbol) : function(symbol) {
  if (readRegion(symbol, *this))
    return;
  for (StringRef mark : {".intern.", "__intern__"})
    if (symbol.contains(mark))
      std::tie(function, unit) = symbol.rsplit(mark);
}

std::string KernelName::readable() const {
  std::string written = function.size() > longestDemangled ? function.str() : demangle(function);
  if (!isTargetRegion())
    return written;
  std::string text = "target region in " + written + " at line " + std::to_string(line);
  return repeat == 0 ? text : text + " (" + std::to_string(repeat + 1) + ")";
}

} // namespace offlink::device
