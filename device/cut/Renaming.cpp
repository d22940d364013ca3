#include "device/cut/Renaming.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offlink::device {

std::string Renaming::apply(StringRef text) const {
  std::string result;
  for (size_t at = 0; !from.empty() && (at = text.find(from)) != StringRef::npos;) {
    result += text.take_front(at);
    text = text.drop_front(at + from.size());
    // "..._l12" is not a part of "..._l123".
    result += !text.empty() && isDigit(text.front()) ? from : to;
  }
  return result += text;
}

} // namespace offlink::device
