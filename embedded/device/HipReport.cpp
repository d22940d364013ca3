// Reports through the HIP runtime's own service for fprintf, which has printed before it returns.
#include "embedded/device/Support.h"

extern "C" {
uint64_t __ockl_fprintf_stderr_begin();
uint64_t __ockl_fprintf_append_string_n(uint64_t message, const char *text, uint64_t bytes,
                                        uint32_t isLast);
uint64_t __ockl_fprintf_append_args(uint64_t message, uint32_t count, uint64_t, uint64_t, uint64_t,
                                    uint64_t, uint64_t, uint64_t, uint64_t, uint32_t isLast);
}

namespace {

[[gnu::noinline]] uint64_t appendText(uint64_t message, const char *text) {
  text = text ? text : "(null)";
  uint64_t bytes = 1;
  while (text[bytes - 1] != 0)
    ++bytes;
  return __ockl_fprintf_append_string_n(message, text, bytes, false);
}

[[gnu::noinline]] uint64_t appendNumber(uint64_t message, uint64_t number, bool isLast) {
  return __ockl_fprintf_append_args(message, 1, number, 0, 0, 0, 0, 0, 0, isLast);
}

} // namespace

SUPPLIED [[gnu::noinline]] void __offlink_report(const char *format, uint64_t a, uint64_t b,
                                                 uint64_t c, uint64_t d, uint64_t e, uint64_t f) {
  const uint64_t words[mostReported] = {a, b, c, d, e, f};
  uint64_t message = appendText(__ockl_fprintf_stderr_begin(), format);
  for (unsigned count = 0; *format != 0 && count < mostReported; ++format)
    if (entersConversion(format)) {
      uint64_t word = words[count++];
      message = *format == 's' ? appendText(message, reinterpret_cast<const char *>(word))
                               : appendNumber(message, word, false);
    }
  // The host ignores an argument too many.
  appendNumber(message, 0, true);
}

SUPPLIED void __offlink_stop() { __builtin_trap(); }
