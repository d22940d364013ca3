#include "runtime-stubs/hip/Printf.h"

#include "runtime-stubs/interpreter/Types.h"

#include "llvm/Support/MathExtras.h"

#include <cstdio>

using namespace llvm;

namespace offlink::stubs {
namespace {

template <class T> std::string formatOne(const std::string &specification, T value) {
  std::string text(std::max(std::snprintf(nullptr, 0, specification.c_str(), value), 0), '\0');
  std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
  return text;
}

StringRef takeAnyOf(StringRef &text, StringRef characters) {
  StringRef taken = text.substr(0, text.find_first_not_of(characters));
  text = text.drop_front(taken.size());
  return taken;
}

} // namespace

uint64_t PrintfData::takeWord() {
  uint64_t word = 0;
  std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof word), reinterpret_cast<char *>(&word));
  bytes = bytes.substr(sizeof word);
  return word;
}

StringRef PrintfData::takeString() {
  StringRef text = bytes.split('\0').first;
  bytes = bytes.substr(alignTo(text.size() + 1, 8));
  return text;
}

std::string PrintfData::convert(std::string specification, char conversion, StringRef length) {
  if (conversion == '%')
    return "%";
  if (conversion == 's')
    return formatOne(specification + 's', takeString().str().c_str());
  uint64_t word = takeWord();
  if (StringRef("aAeEfFgG").contains(conversion))
    return formatOne(specification + conversion, fromBits<double>(word));
  if (conversion == 'c')
    return formatOne(specification + 'c', int(word));
  if (conversion == 'p')
    return formatOne(specification + 'p', reinterpret_cast<void *>(word));

  unsigned width = length == "hh" ? 8 : length == "h" ? 16 : length.empty() ? 32 : 64;
  specification.append("ll").push_back(conversion);
  if (conversion == 'd' || conversion == 'i')
    return formatOne<long long>(specification, extractField(int64_t(word), 0, width));
  if (StringRef("ouxX").contains(conversion))
    return formatOne<unsigned long long>(specification, extractField(word, 0, width));
  return "";
}

size_t PrintfData::print(StringRef format, bool toStandardError) {
  std::string text;
  while (!format.empty()) {
    auto [literal, rest] = format.split('%');
    text += literal;
    std::string specification = "%";
    for (char c : takeAnyOf(rest, "-+ #0123456789.*"))
      specification += c == '*' ? std::to_string(int(takeWord())) : std::string(1, c);
    StringRef length = takeAnyOf(rest, "hljztL");
    if (!rest.empty())
      text += convert(std::move(specification), rest.front(), length);
    format = rest.substr(1);
  }
  return std::fwrite(text.data(), 1, text.size(), toStandardError ? stderr : stdout);
}

} // namespace offlink::stubs
