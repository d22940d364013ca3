// snprintf and its family. Where C leaves a choice, they write what glibc does in a UTF-8 locale.
#include "embedded/PrintBuffer.h"
#include "embedded/device/Support.h"

namespace {

int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
int64_t most(int64_t a, int64_t b) { return a > b ? a : b; }

/// Counts all that it is given, and stores what fits before the terminator.
struct Output {
  char *text;
  int64_t room, length = 0;

  void put(char c) {
    if (length < room)
      text[length] = c;
    ++length;
  }

  void put(const char *more, int64_t count) {
    for (int64_t i = 0; i < count; ++i)
      put(more[i]);
  }

  void repeat(char c, int64_t count) {
    for (int64_t at = length; at < least(length + count, room); ++at)
      text[at] = c;
    length += most(count, 0);
  }
};

bool isUpper(const Conversion &conversion) { return conversion.letter <= 'Z'; }

char inCaseOf(const Conversion &conversion, char lower) {
  return isUpper(conversion) && lower >= 'a' ? lower - 'a' + 'A' : lower;
}

char digitLetter(const Conversion &conversion, unsigned digit) {
  return inCaseOf(conversion, digit < 10 ? '0' + digit : 'a' + digit - 10);
}

/// Returns 0 if the number has no sign.
char signOf(const Conversion &conversion, bool isNegative) {
  if (isNegative)
    return '-';
  return conversion.flags & plusFlag ? '+' : conversion.flags & spaceFlag ? ' ' : 0;
}

/// Writes what comes before a body of `length` bytes: spaces, the sign, "0" and the letter of the
/// base, and zeros. Returns how many spaces must follow the body.
int64_t beginField(Output &out, const Conversion &conversion, int64_t length, char sign = 0,
                   char base = 0, bool mayHaveZeros = false) {
  int64_t padding = conversion.width - length - (sign ? 1 : 0) - (base ? 2 : 0);
  bool isLeft = conversion.flags & leftFlag;
  bool hasZeros = mayHaveZeros && !isLeft && (conversion.flags & zeroFlag);
  out.repeat(' ', isLeft || hasZeros ? 0 : padding);
  if (sign)
    out.put(sign);
  if (base)
    out.put('0'), out.put(base);
  out.repeat('0', hasZeros ? padding : 0);
  return isLeft ? padding : 0;
}

void putText(Output &out, const Conversion &conversion, const char *text, int64_t length) {
  int64_t after = beginField(out, conversion, length);
  out.put(text, length);
  out.repeat(' ', after);
}

void putString(Output &out, const Conversion &conversion, const char *text) {
  int64_t limit = conversion.precision < 0 ? INT64_MAX : conversion.precision, length = 0;
  if (!text)
    text = limit < 6 ? "" : "(null)";
  while (length < limit && text[length] != 0)
    ++length;
  putText(out, conversion, text, length);
}

/// `length` is in bytes, and ends with a character.
void putWideText(Output &out, const Conversion &conversion, const uint32_t *text, int64_t length) {
  int64_t after = beginField(out, conversion, length);
  for (int64_t end = out.length + length; out.length < end; ++text)
    for (int i = 0; i < utf8Length(*text); ++i)
      out.put(utf8Byte(*text, i));
  out.repeat(' ', after);
}

/// Returns false if a character is not Unicode.
bool putWideString(Output &out, const Conversion &conversion, const uint32_t *text) {
  int64_t limit = conversion.precision < 0 ? INT64_MAX : conversion.precision, length = 0;
  for (const uint32_t *at = text; length < limit && *at != 0; ++at) {
    if (!isUnicode(*at))
      return false;
    if (length + utf8Length(*at) > limit)
      break;
    length += utf8Length(*at);
  }
  return putWideText(out, conversion, text, length), true;
}

/// Zero has no digits. The base is 10, or a power of two.
int countDigits(uint64_t number, unsigned base) {
  int count = 0;
  for (; number != 0; ++count)
    number = base == 10 ? number / 10 : number >> __builtin_ctz(base);
  return count;
}

/// Writes the number's last `count` digits.
void putDigits(Output &out, const Conversion &conversion, uint64_t number, unsigned base,
               int count) {
  for (int64_t at = out.length + count; at-- > out.length;) {
    uint64_t rest = base == 10 ? number / 10 : number >> __builtin_ctz(base);
    if (at < out.room)
      out.text[at] = digitLetter(conversion, number - rest * base);
    number = rest;
  }
  out.length += count;
}

void putInteger(Output &out, const Conversion &conversion, uint64_t value) {
  char letter = conversion.letter;
  bool isSigned = isOneOf(letter, "di");
  int unused = letter == 'p' ? 0 : 64 - conversion.bits;
  bool isNegative = isSigned && int64_t(value << unused) < 0;
  value = (isNegative ? -value : value) << unused >> unused;

  unsigned base = isOneOf(letter, "xXp") ? 16 : isOneOf(letter, "bB") ? 2 : letter == 'o' ? 8 : 10;
  bool isAlternate = conversion.flags & alternateFlag;
  char baseLetter = isAlternate && value != 0 && isOneOf(letter, "bBxX") ? letter : 0;
  int count = countDigits(value, base);
  int64_t zeros = most((conversion.precision < 0 ? 1 : conversion.precision) - count,
                       isAlternate && letter == 'o');
  char sign = isSigned || letter == 'p' ? signOf(conversion, isNegative) : 0;
  int64_t after = beginField(out, conversion, zeros + count, sign, letter == 'p' ? 'x' : baseLetter,
                             conversion.precision < 0);
  out.repeat('0', zeros);
  putDigits(out, conversion, value, base, count);
  out.repeat(' ', after);
}

/// A finite double without its sign: significand * 2^exponent.
struct Binary {
  uint64_t significand;
  int exponent;
};

constexpr int fractionBits = 52;

/// All the decimal digits of a double. With a negative exponent -n they are those of the integer
/// significand * 5^n, of which the last n stand after the point. A digit's place is its power
/// of 10.
class Decimal {
public:
  explicit Decimal(Binary number) {
    if (number.significand == 0)
      return;
    int spare = __builtin_ctzll(number.significand), exponent = number.exponent + spare;
    for (uint64_t rest = number.significand >> spare; rest != 0; rest /= limbBase)
      limbs[size++] = rest % limbBase;
    lowestPlace = least(exponent, 0);
    // The steps are the largest powers that fit in 32 bits.
    for (int twos = exponent; twos > 0; twos -= 31)
      multiply(power(2, least(twos, 31)));
    for (int fives = -exponent; fives > 0; fives -= 13)
      multiply(power(5, least(fives, 13)));
  }

  int highestPlace() const {
    return size == 0 ? 0
                     : lowestPlace + (size - 1) * limbDigits + countDigits(limbs[size - 1], 10) - 1;
  }

  unsigned digitAt(int64_t place) const {
    if (place < lowestPlace || place >= lowestPlace + size * limbDigits)
      return 0;
    unsigned index = place - lowestPlace;
    return limbs[index / limbDigits] / power(10, index % limbDigits) % 10;
  }

  /// The first place in [from, to) whose digit is not 0, or else `to`.
  int64_t firstNonZero(int64_t from, int64_t to) const {
    int64_t place = most(from, lowestPlace);
    while (place < to && digitAt(place) == 0)
      ++place;
    return least(place, to);
  }

  /// To the nearest, and ties to even. The digits below `place` mean nothing afterwards.
  void roundAt(int64_t place) {
    unsigned next = digitAt(place - 1);
    bool isTie = next == 5 && firstNonZero(lowestPlace, place - 1) == place - 1;
    if (next < 5 || (isTie && digitAt(place) % 2 == 0))
      return;
    unsigned index = place - lowestPlace;
    uint32_t carry = power(10, index % limbDigits);
    for (int i = index / limbDigits; carry != 0; ++i) {
      if (i == size)
        limbs[size++] = 0;
      uint32_t sum = limbs[i] + carry;
      limbs[i] = sum % limbBase;
      carry = sum / limbBase;
    }
  }

  /// Writes the digits from the place `high` down to `low`.
  void put(Output &out, int64_t high, int64_t low) const {
    int64_t place = high;
    for (; place >= most(low, lowestPlace); --place)
      out.put('0' + digitAt(place));
    out.repeat('0', place - low + 1);
  }

private:
  static constexpr uint32_t limbBase = 1000000000;
  /// 2^53 * 5^1074 has 767 digits.
  static constexpr int limbDigits = 9, mostLimbs = 86;

  static uint32_t power(uint32_t base, int exponent) {
    uint32_t result = 1;
    while (exponent-- > 0)
      result *= base;
    return result;
  }

  void multiply(uint32_t factor) {
    uint64_t carry = 0;
    for (int i = 0; i < size || carry != 0; ++i) {
      if (i == size)
        limbs[size++] = 0;
      carry += uint64_t(limbs[i]) * factor;
      limbs[i] = carry % limbBase;
      carry /= limbBase;
    }
  }

  /// The least significant comes first.
  uint32_t limbs[mostLimbs];
  int size = 0, lowestPlace = 0;
};

/// What follows the digits of "%e" and "%a".
struct Exponent {
  char letter;
  int value, leastDigits;

  int digits() const { return most(countDigits(__builtin_abs(value), 10), leastDigits); }
  int length() const { return 2 + digits(); }

  void put(Output &out, const Conversion &conversion) const {
    out.put(inCaseOf(conversion, letter));
    out.put(value < 0 ? '-' : '+');
    putDigits(out, conversion, __builtin_abs(value), 10, digits());
  }
};

void putDecimal(Output &out, const Conversion &conversion, char sign, Binary binary) {
  Decimal number(binary);
  bool isFixed = isOneOf(conversion.letter, "fF"), isGeneral = isOneOf(conversion.letter, "gG");
  bool isAlternate = conversion.flags & alternateFlag;
  int64_t precision = conversion.precision < 0 ? 6 : conversion.precision;
  if (isGeneral)
    precision = most(precision - 1, 0);
  number.roundAt((isFixed ? 0 : number.highestPlace()) - precision);

  // Rounding may have added a digit.
  int highest = number.highestPlace();
  int64_t last = (isFixed ? 0 : highest) - precision;
  isFixed |= isGeneral && highest >= -4 && highest <= precision;
  int beforePoint = isFixed ? 0 : highest, first = most(highest, beforePoint);
  if (isGeneral && !isAlternate)
    last = number.firstNonZero(last, beforePoint);

  bool hasPoint = last < beforePoint || isAlternate;
  Exponent exponent = {'e', highest, 2};
  int64_t length = first - last + 1 + hasPoint + (isFixed ? 0 : exponent.length());
  int64_t after = beginField(out, conversion, length, sign, 0, true);
  number.put(out, first, beforePoint);
  out.repeat('.', hasPoint);
  number.put(out, beforePoint - 1, last);
  if (!isFixed)
    exponent.put(out, conversion);
  out.repeat(' ', after);
}

void putHexadecimal(Output &out, const Conversion &conversion, char sign, Binary number) {
  constexpr int allDigits = fractionBits / 4;
  uint64_t bits = number.significand;
  Exponent exponent = {'p', bits == 0 ? 0 : number.exponent + fractionBits, 1};
  int64_t precision = conversion.precision;
  if (precision < 0)
    precision = allDigits - __builtin_ctzll(bits | 1ULL << fractionBits) / 4;
  int digits = least(precision, allDigits);
  // To the nearest, and ties to even.
  if (int dropped = 4 * (allDigits - digits))
    bits = (bits + (1ULL << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;

  bool hasPoint = precision > 0 || (conversion.flags & alternateFlag);
  int64_t after = beginField(out, conversion, 1 + hasPoint + precision + exponent.length(), sign,
                             inCaseOf(conversion, 'x'), true);
  out.put('0' + (bits >> 4 * digits));
  out.repeat('.', hasPoint);
  putDigits(out, conversion, bits, 16, digits);
  out.repeat('0', precision - digits);
  exponent.put(out, conversion);
  out.repeat(' ', after);
}

/// It works on the bits, so the kernel's denormal mode and fast maths play no part.
void putReal(Output &out, const Conversion &conversion, uint64_t bits) {
  char sign = signOf(conversion, bits >> 63);
  uint64_t fraction = bits & ((1ULL << fractionBits) - 1);
  int biased = bits >> fractionBits & 0x7ff;
  if (biased == 0x7ff) {
    int64_t after = beginField(out, conversion, 3, sign);
    for (const char *name = fraction != 0 ? "nan" : "inf"; *name != 0; ++name)
      out.put(inCaseOf(conversion, *name));
    return out.repeat(' ', after);
  }
  Binary number = {fraction | uint64_t(biased != 0) << fractionBits,
                   int(most(biased, 1)) - 1023 - fractionBits};
  if (isOneOf(conversion.letter, "aA"))
    putHexadecimal(out, conversion, sign, number);
  else
    putDecimal(out, conversion, sign, number);
}

void storeLength(void *to, int bits, int64_t length) {
  for (int byte = 0; byte < bits / 8; ++byte)
    static_cast<char *>(to)[byte] = length >> 8 * byte;
}

/// Returns false if the conversion is unknown, or its argument is not Unicode.
bool putArgument(Output &out, const Conversion &conversion, uint64_t value) {
  char letter = conversion.letter, character = value;
  uint32_t code = value;
  if (isInteger(conversion) || (letter == 'p' && value != 0))
    putInteger(out, conversion, value);
  else if (isReal(conversion))
    putReal(out, conversion, value);
  else if (letter == 'p')
    putText(out, conversion, "(nil)", 5);
  else if (letter == 's' && isWide(conversion) && value != 0)
    return putWideString(out, conversion, reinterpret_cast<const uint32_t *>(value));
  else if (letter == 's')
    putString(out, conversion, reinterpret_cast<const char *>(value));
  else if (letter == 'c' && !isWide(conversion))
    putText(out, conversion, &character, 1);
  else if (letter == 'c' && isUnicode(code))
    putWideText(out, conversion, &code, utf8Length(code));
  else if (letter == 'n')
    storeLength(reinterpret_cast<void *>(value), conversion.bits, out.length);
  else
    return false;
  return true;
}

bool putConversion(Output &out, Conversion conversion, __builtin_va_list &list) {
  if (conversion.width == inArgument) {
    int64_t width = __builtin_va_arg(list, int);
    if (width == INT32_MIN)
      return false;
    conversion.flags |= width < 0 ? leftFlag : 0;
    conversion.width = most(width, -width);
  }
  if (conversion.precision == inArgument)
    conversion.precision = __builtin_va_arg(list, int);
  if (conversion.letter == '%')
    return out.put('%'), true;
  if (!isInteger(conversion) && !isReal(conversion) && !isOneOf(conversion.letter, "cnps"))
    return false;
  return putArgument(out, conversion,
                     takesEightBytes(conversion) ? __builtin_va_arg(list, uint64_t)
                                                 : __builtin_va_arg(list, uint32_t));
}

[[gnu::noinline]] int formatList(char *to, size_t size, const char *format,
                                 __builtin_va_list list) {
  // Unless their address seems to escape, the back end moves the arguments from the stack to LDS.
  __asm__ volatile("" : : "v"(list));
  Output out = {to, size > INT32_MAX ? INT32_MAX : most(size, 1) - 1};
  bool isValid = true;
  while (isValid && *format != 0) {
    Conversion next = nextConversion(format);
    out.put(format, next.begin - format);
    isValid = next.begin == next.end || putConversion(out, next, list);
    format = next.end;
  }
  if (size != 0)
    to[least(out.length, out.room)] = 0;
  return isValid && out.length <= INT32_MAX ? out.length : -1;
}

} // namespace

SUPPLIED int vsnprintf(char *to, size_t size, const char *format, __builtin_va_list list) {
  return formatList(to, size, format, list);
}

SUPPLIED int vsprintf(char *to, const char *format, __builtin_va_list list) {
  return formatList(to, SIZE_MAX, format, list);
}

SUPPLIED int snprintf(char *to, size_t size, const char *format, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, format);
  int length = formatList(to, size, format, list);
  __builtin_va_end(list);
  return length;
}

SUPPLIED int sprintf(char *to, const char *format, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, format);
  int length = formatList(to, SIZE_MAX, format, list);
  __builtin_va_end(list);
  return length;
}
