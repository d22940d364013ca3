#include "device/cut/Placeholders.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offlink::device {

uint32_t realLineOf(ArrayRef<Placeholders> pieces, uint32_t line) {
  for (const Placeholders &piece : pieces)
    if (line - piece.firstLine < piece.lines.size())
      return piece.lines[line - piece.firstLine];
  return line;
}

std::string changeLinesIn(StringRef text, function_ref<uint32_t(uint32_t)> change) {
  std::string changed;
  for (size_t colon = text.find(':'); colon != StringRef::npos; colon = text.find(':')) {
    changed += text.take_front(colon + 1);
    text = text.drop_front(colon + 1);
    StringRef rest = text;
    if (uint32_t line = 0; !rest.starts_with("0") && !rest.consumeInteger(10, line) &&
                           rest.size() > 1 && rest[0] == ':' &&
                           (isDigit(rest[1]) || rest[1] == ' ')) {
      changed += utostr(change(line)) + ':';
      text = rest.drop_front();
    }
  }
  return changed + text.str();
}

} // namespace offlink::device
