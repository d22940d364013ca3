// How printf in an OpenMP target region reaches the terminal when there is no GPU C library.
//
// Each device gets a ring buffer in host memory. A call appends one record: its format, and then
// each argument as 8 bytes, or as text for "%s". The host formats the records when a region ends,
// and now and then while it runs. A call that finds the ring full waits for that.
//
// An image's constructors run before the host can give it the ring's address. They write to a ring
// of the image's own, which the host fetches later. What does not fit there is counted and dropped.
#pragma once

#include <stdbool.h>
#include <stdint.h>

/// Both are powers of two.
enum { printBufferSize = 16 << 20, earlyBufferSize = 1 << 20 };

/// Its records follow it. A record may wrap round their end.
struct PrintBuffer {
  /// The bytes that are taken. The device adds to it before it reserves, and the host subtracts.
  uint64_t taken;
  /// Positions, which only grow. The device advances the first, and the host the second.
  uint64_t reserved, printed;
  uint64_t droppedCalls;
  /// An assertion has failed in a constructor.
  uint64_t hasFailed;
  /// The images whose destructors have yet to end. The last waits until the host sets `isLeft`.
  uint64_t livingImages, isLeft;
};

/// The one variable by which the host and an image find each other's ring.
struct PrintMailbox {
  struct PrintBuffer *hostBuffer;
  /// Null until the image has written to it.
  struct PrintBuffer *earlyBuffer;
  /// The image has DeviceFarewell.c.
  uint64_t hasFarewell;
};

static inline char *recordsOf(struct PrintBuffer *buffer) { return (char *)(buffer + 1); }

/// Its text follows it.
struct PrintRecord {
  /// Of the whole record, and a multiple of 8. It is written last, and is 0 until then.
  uint32_t size;
  uint32_t isError;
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
