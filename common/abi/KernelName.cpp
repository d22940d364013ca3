#include "common/abi/KernelName.h"

#include "common/abi/OpenMP.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FileSystem.h"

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

/// Flang puts a capital before each name of a scope, and writes the names in lower case. An empty
/// one is the main program's.
std::string readFortranName(StringRef symbol) {
  if (symbol == "_QQmain")
    return "the main program";
  SmallVector<StringRef> names;
  StringRef rest = symbol.drop_front(2);
  while (!rest.empty() && StringRef("MSFPE").contains(rest.front())) {
    StringRef name = rest.drop_front().take_until(isUpper);
    rest = rest.drop_front(1 + name.size());
    if (!name.empty())
      names.push_back(name);
  }
  return rest.empty() && !names.empty() ? join(names, "::") : symbol.str();
}

} // namespace

std::string demangled(StringRef symbol) {
  if (symbol.starts_with("_Q"))
    return readFortranName(symbol);
  return symbol.size() > longestDemangled ? symbol.str() : demangle(symbol);
}

KernelName::KernelName(StringRef symbol) : function(symbol) {
  if (readRegion(symbol, *this))
    return;
  for (StringRef mark : {".intern.", "__intern__", ".__uniq."})
    if (function.contains(mark))
      std::tie(function, unit) = function.rsplit(mark);
}

bool KernelName::isInFile(StringRef path) const {
  sys::fs::UniqueID file;
  if (!isTargetRegion() || sys::fs::getUniqueID(path, file))
    return false;
  return unit == (Twine::utohexstr(static_cast<uint32_t>(file.getDevice())) + "_" +
                  Twine::utohexstr(static_cast<uint32_t>(file.getFile())) + "_")
                     .str();
}

bool KernelName::mayBeInLocalFunction() const {
  StringRef rest = function;
  if (!rest.consume_front("_Z"))
    return true;
  // Each identifier follows its length. "L" before that marks a static one.
  for (size_t length = 0, at = 0; (at = rest.find_if(isDigit)) != StringRef::npos;) {
    bool isStatic = rest.take_front(at).ends_with("L");
    rest = rest.drop_front(at);
    if (rest.consumeInteger(10, length) || isStatic || rest.starts_with("_GLOBAL__N_") ||
        rest.starts_with("$_"))
      return true;
    rest = rest.substr(length);
  }
  return false;
}

std::string KernelName::withoutUnit() const {
  if (!isTargetRegion())
    return (function + (unit.empty() ? "" : ".intern.0")).str();
  return (openmp::regionPrefix + "0_0_" + function + "_l" + Twine(line)).str() +
         (repeat == 0 ? "" : "_" + utostr(repeat));
}

std::string KernelName::readable() const {
  std::string written = demangled(function);
  if (!isTargetRegion())
    return written;
  std::string text = "target region in " + written + " at line " + std::to_string(line);
  return repeat == 0 ? text : text + " (" + std::to_string(repeat + 1) + ")";
}

} // namespace offlink
