// How printf in an OpenMP target region reaches the terminal when there is no GPU C library.
//
// Each device gets a buffer in host memory. A call appends one record: its format, and then each
// argument as 8 bytes, or as text for "%s". The host formats the records when a region ends, and
// now and then while it runs, since a failed assertion ends the process before its region does.
// printf never waits for the host, so lanes of one wave cannot block each other; what does not fit
// is counted and dropped.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { printBufferSize = 16 << 20 };

struct PrintBuffer {
  /// Advanced by the device, past the end if the buffer is full.
  uint64_t reserved;
  /// Advanced by the host.
  uint64_t printed;
  char records[printBufferSize];
};

struct PrintRecord {
  /// Of the whole record, and a multiple of 8. It is written last, and is 0 until then.
  uint32_t size;
  uint32_t isError;
  char text[];
};

struct Conversion {
  /// The text from "%" to the conversion letter.
  const char *begin, *end;
  /// The letter, or 0 if the format has no more conversions.
  char letter;
  /// How many int arguments come first, for a width or precision of "*".
  int stars;
  /// A written precision; or noPrecision, or starPrecision.
  int precision;
  bool isWide;
};

enum { noPrecision = -1, starPrecision = -2 };

static inline bool isOneOf(char c, const char *set) {
  for (; *set; ++set)
    if (c == *set)
      return true;
  return false;
}

/// Finds the first conversion in `format`. "%%" counts as one that takes no argument.
static inline struct Conversion nextConversion(const char *format) {
  while (*format && *format != '%')
    ++format;
  struct Conversion found = {.begin = format, .end = format, .precision = noPrecision};
  if (!*format)
    return found;
  for (++format; isOneOf(*format, "#-+ '.*0123456789hlLjzt"); ++format) {
    found.stars += *format == '*';
    found.isWide |= isOneOf(*format, "ljzt");
    if (*format == '.')
      found.precision = format[1] == '*' ? starPrecision : 0;
    else if (found.precision >= 0 && found.precision < printBufferSize && *format >= '0' &&
             *format <= '9')
      found.precision = found.precision * 10 + (*format - '0');
  }
  found.letter = *format;
  found.end = format + (*format != 0);
  found.isWide = isOneOf(*format, "aAeEfFgGnps") || (found.isWide && *format != 'c');
  return found;
}
