// What the files of the device support library have in common. Each is one lazy input of a link.
#pragma once

#include <stddef.h>
#include <stdint.h>

/// A definition that gives way to any other.
#define SUPPLIED extern "C" [[gnu::weak]]

extern "C" {
/// A bit for each active lane of the wave whose `condition` holds. Clang's own builtins for this
/// need the wave's size.
uint64_t ballot(bool condition) __asm__("llvm.amdgcn.ballot.i64");

void *malloc(size_t bytes);
void free(void *bytes);

/// Prints to the host's stderr. The format has only "%s", "%lu" and "%ld". Each runtime has a
/// definition of its own.
void __offlink_report(const char *format, uint64_t a, uint64_t b, uint64_t c, uint64_t d,
                      uint64_t e, uint64_t f);
/// Stops the kernel once the host has printed all reports.
[[noreturn]] void __offlink_stop();
}

namespace {

constexpr unsigned mostReported = 6;

/// Steps over a '%' in a format, and says whether it stands for a value.
inline bool entersConversion(const char *&format) {
  if (*format != '%')
    return false;
  return *++format != '%';
}

template <class... Values> void report(const char *format, Values... values) {
  static_assert(sizeof...(values) <= mostReported);
  uint64_t words[mostReported] = {(uint64_t)values...};
  __offlink_report(format, words[0], words[1], words[2], words[3], words[4], words[5]);
}

template <class... Values> [[noreturn]] void fail(const char *format, Values... values) {
  report(format, values...);
  __offlink_stop();
}

} // namespace
