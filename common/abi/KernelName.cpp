#include "common/abi/KernelName.h"

#include "common/abi/OpenMP.h"

#include "llvm/ADT/Twine.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace offlink {
namespace {

/// The demangler recurses once for each level of nesting.
constexpr size_t longestDemangled = 16384;

bool readRegion(StringRef symbol, KernelName &name) {
  if (!symbol.consume_front(openmp::regionPrefix))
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

std::string demangled(StringRef symbol) {
  return symbol.size() > longestDemangled ? symbol.str() : demangle(symbol);
}

KernelName::KernelName(StringRef symbol) : function(symbol) {
  if (readRegion(symbol, *this))
    return;
  for (StringRef mark : {".intern.", "__intern__"})
    if (symbol.contains(mark))
      std::tie(function, unit) = symbol.rsplit(mark);
}

bool KernelName::mayBeInLocalFunction() const {
  // A C name, or the mangling of a static name, an unnamed namespace or a local lambda's type.
  return !function.starts_with("_Z") || Regex("L[0-9]|_GLOBAL__N_|[$]_[0-9]").match(function);
}

std::string KernelName::readable() const {
  std::string written = demangled(function);
  if (!isTargetRegion())
    return written;
  std::string text = "target region in " + written + " at line " + std::to_string(line);
  return repeat == 0 ? text : text + " (" + std::to_string(repeat + 1) + ")";
}

} // namespace offlink
