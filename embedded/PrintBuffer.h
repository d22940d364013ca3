// How printf in an OpenMP target region reaches the terminal when there is no GPU C library.
//
// Each device gets a ring buffer in host memory. A call appends one record: its format, and then
// each argument as 8 bytes, or as text for "%s". The host formats the records when a region ends,
// and now and then while it runs. A call that finds the ring full waits for that.
//
// An image's constructors run before the host can give it the ring's address. They write to a ring
// of the image's own, which the host fetches later. What does not fit there is counted and dropped.
//
// Some boards have no PCIe atomics, so the device only loads and stores host memory. What it must
// read, change and write back is in device memory.
#pragma once

#include <stdbool.h>
#include <stdint.h>

/// Both are powers of two.
enum { printBufferSize = 16 << 20, earlyBufferSize = 1 << 20 };

/// In device memory.
struct PrintCounters {
  /// The position after the last record that a call has claimed. Positions only grow.
  uint64_t reserved;
  /// The images whose destructors have ended.
  uint64_t endedImages;
};

/// Its records follow it. A record may wrap round their end.
struct PrintBuffer {
  struct PrintCounters *counters;
  /// The position up to which the host has printed and cleared the records.
  uint64_t printed;
  /// For an image's own ring: the calls that did not fit, and whether an assertion has failed.
  uint64_t droppedCalls, hasFailed;
  /// How many images have DeviceFarewell.c. The last of them to end sets `haveEnded`, and waits
  /// until the host sets `isLeft`.
  uint64_t farewells, haveEnded, isLeft;
};

/// The one variable by which the host and an image find each other's ring.
struct PrintMailbox {
  struct PrintBuffer *hostBuffer;
  uint64_t mayHaveNotes;
};

/// What the constructors leave for the host. With unified memory, libomptarget copies the host's
/// mailbox over the device's after they have run, so this lies just before it, outside its symbol.
struct PrintNotes {
  /// The mailbox's address, if the notes were written.
  struct PrintMailbox *mailbox;
  /// Null until the image has written to it.
  struct PrintBuffer *earlyBuffer;
  /// The image has DeviceFarewell.c.
  uint64_t hasFarewell;
};

#ifdef __AMDGPU__
static inline struct PrintNotes *openNotes(struct PrintMailbox *mailbox) {
  mailbox->mayHaveNotes = true;
  // The optimiser must not conclude that nothing lies before the variable.
  __asm__("" : "+v"(mailbox));
  struct PrintNotes *notes = (struct PrintNotes *)mailbox - 1;
  notes->mailbox = mailbox;
  return notes;
}
#endif

static inline char *recordsOf(struct PrintBuffer *buffer) { return (char *)(buffer + 1); }

/// Its text follows it.
struct PrintRecord {
  /// Of the whole record, and a multiple of 8. It is written last, and is 0 until then.
  uint32_t size;
  uint32_t isError;
};

// The rest reads formats, for snprintf too.

/// The flags' characters, in the order of their bits.
static const char flagLetters[] = "-+ #0'";
enum { leftFlag = 1, plusFlag = 2, spaceFlag = 4, alternateFlag = 8, zeroFlag = 16 };

/// What a width or precision is when it is not a written number.
enum { notGiven = -1, inArgument = -2 };

struct Conversion {
  /// The text from "%" to the conversion letter.
  const char *begin, *end;
  /// The letter, or 0 if the format has no more conversions.
  char letter;
  int flags, width, precision;
  /// The size of the integer type that the length modifier names.
  int bits;
};

/// Returns -1 if `set` lacks it.
static inline int positionIn(const char *set, char c) {
  for (int i = 0; set[i]; ++i)
    if (set[i] == c)
      return i;
  return -1;
}

static inline bool isOneOf(char c, const char *set) { return positionIn(set, c) >= 0; }

static inline int readNumber(const char **format, int ifAbsent) {
  if (**format == '*')
    return ++*format, inArgument;
  const char *start = *format;
  int64_t number = 0;
  for (; **format >= '0' && **format <= '9'; ++*format) {
    number = number * 10 + (**format - '0');
    number = number < INT32_MAX ? number : INT32_MAX;
  }
  return *format == start ? ifAbsent : (int)number;
}

static inline int readLength(const char **format) {
  if (**format == 'w') {
    bool isFast = *++*format == 'f';
    *format += isFast;
    int bits = readNumber(format, 32);
    // glibc's fast types have 64 bits, but for the smallest.
    return bits == 8 || (!isFast && (bits == 16 || bits == 32)) ? bits : 64;
  }
  int bits = 32;
  for (; isOneOf(**format, "hlLqjzt"); ++*format)
    bits = **format != 'h' ? 64 : bits == 16 ? 8 : 16;
  return bits;
}

/// Finds the first conversion in `format`. "%%" counts as one that takes no argument.
static inline struct Conversion nextConversion(const char *format) {
  while (*format && *format != '%')
    ++format;
  struct Conversion found = {format, format, 0, 0, 0, notGiven, 32};
  if (!*format)
    return found;
  for (int flag; (flag = positionIn(flagLetters, *++format)) >= 0;)
    found.flags |= 1 << flag;
  found.width = readNumber(&format, 0);
  if (*format == '.') {
    ++format;
    found.precision = readNumber(&format, 0);
  }
  found.bits = readLength(&format);
  found.letter = *format;
  found.end = format + (*format != 0);
  if (found.letter == 'C' || found.letter == 'S') {
    found.letter += 'a' - 'A';
    found.bits = 64;
  }
  return found;
}

static inline bool isInteger(struct Conversion conversion) {
  return isOneOf(conversion.letter, "bBdiouxX");
}

static inline bool isReal(struct Conversion conversion) {
  return isOneOf(conversion.letter, "aAeEfFgG");
}

/// Whether "%c" or "%s" is of wchar_t.
static inline bool isWide(struct Conversion conversion) { return conversion.bits == 64; }

/// The argument has 4 bytes otherwise. The device's long double is a double.
static inline bool takesEightBytes(struct Conversion conversion) {
  return isInteger(conversion) ? conversion.bits == 64 : conversion.letter != 'c';
}

enum { replacementCharacter = 0xfffd };

static inline bool isUnicode(uint32_t code) {
  return code < 0xd800 || (code >= 0xe000 && code <= 0x10ffff);
}

static inline int utf8Length(uint32_t code) {
  return 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
}

static inline char utf8Byte(uint32_t code, int index) {
  int length = utf8Length(code);
  uint32_t bits = code >> 6 * (length - 1 - index);
  if (index > 0)
    return (char)(0x80 | (bits & 0x3f));
  return (char)(length == 1 ? bits : 0xff00 >> length | bits);
}
