// What C and C++ libraries call when they cannot go on. Each prints why, and stops the kernel.
#include "embedded/device/Support.h"

namespace {

/// libstdc++ and libc++ pass only strings and numbers.
[[noreturn]] void failWithList(const char *start, const char *format, __builtin_va_list list) {
  uint64_t words[mostReported] = {};
  unsigned count = 0;
  for (const char *at = format; *at != 0 && count < mostReported; ++at)
    if (entersConversion(at))
      words[count++] =
          *at == 'd' || *at == 'u' ? __builtin_va_arg(list, int) : __builtin_va_arg(list, uint64_t);
  report(start);
  __offlink_report(format, words[0], words[1], words[2], words[3], words[4], words[5]);
  fail("\n");
}

void checkRoom(size_t bytes, size_t room) {
  if (bytes > room)
    fail("buffer overflow on the device: %lu bytes into room for %lu\n", bytes, room);
}

} // namespace

#define STOPS [[gnu::weak, noreturn]] void

extern "C" {
STOPS abort() { fail("abort() was called on the device\n"); }
STOPS exit(int status) { fail("exit(%ld) was called on the device\n", status); }
STOPS _Exit(int status) { exit(status); }
STOPS _exit(int status) { exit(status); }
STOPS quick_exit(int status) { exit(status); }

STOPS __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
  fail("%s:%lu: %s: Assertion `%s' failed.\n", file, line, function, condition);
}
}

#define UNCAUGHT(type) "std::" #type " was thrown on the device"
#define THROWS(type)                                                                               \
  STOPS __throw_##type() { fail(UNCAUGHT(type) "\n"); }
#define THROWS_TEXT(type)                                                                          \
  STOPS __throw_##type(const char *text) { fail(UNCAUGHT(type) ": %s\n", text); }

namespace std {

THROWS(bad_alloc)
THROWS(bad_array_new_length)
THROWS(bad_cast)
THROWS(bad_exception)
THROWS(bad_function_call)
THROWS(bad_typeid)
THROWS_TEXT(domain_error)
THROWS_TEXT(invalid_argument)
THROWS_TEXT(length_error)
THROWS_TEXT(logic_error)
THROWS_TEXT(out_of_range)
THROWS_TEXT(overflow_error)
THROWS_TEXT(range_error)
THROWS_TEXT(runtime_error)
THROWS_TEXT(underflow_error)

STOPS __throw_system_error(int number) { fail(UNCAUGHT(system_error) ": %ld\n", number); }
STOPS terminate() noexcept { fail("std::terminate() was called on the device\n"); }

STOPS __throw_out_of_range_fmt(const char *format, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, format);
  failWithList(UNCAUGHT(out_of_range) ": ", format, list);
}

STOPS __glibcxx_assert_fail(const char *file, int line, const char *function,
                            const char *condition) noexcept {
  if (!file)
    fail("%s: undefined behaviour was detected\n", function);
  fail("%s:%ld: %s: Assertion '%s' failed.\n", file, line, function, condition);
}

// libc++.
namespace __1 {

THROWS_TEXT(runtime_error)

STOPS __libcpp_verbose_abort(const char *format, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, format);
  failWithList("", format, list);
}

} // namespace __1
} // namespace std

extern "C" {
STOPS __cxa_throw_bad_array_new_length() { std::__throw_bad_array_new_length(); }
STOPS __cxa_bad_cast() { std::__throw_bad_cast(); }
STOPS __cxa_bad_typeid() { std::__throw_bad_typeid(); }

size_t strlen(const char *text), strnlen(const char *text, size_t most);
char *stpncpy(char *to, const char *from, size_t bytes),
    *strncat(char *to, const char *from, size_t most);
}

// _FORTIFY_SOURCE passes the room at the destination last.
#define FORTIFIED(name, Source)                                                                    \
  SUPPLIED void *__##name##_chk(void *to, Source from, size_t bytes, size_t room) {                \
    return checkRoom(bytes, room), __builtin_##name(to, from, bytes);                              \
  }
FORTIFIED(memcpy, const void *)
FORTIFIED(mempcpy, const void *)
FORTIFIED(memmove, const void *)
FORTIFIED(memset, int)

SUPPLIED void *__strcpy_chk(char *to, const char *from, size_t room) {
  return __memcpy_chk(to, from, strlen(from) + 1, room);
}

SUPPLIED char *__strcat_chk(char *to, const char *from, size_t room) {
  size_t length = strlen(to);
  return __strcpy_chk(to + length, from, room - length), to;
}

SUPPLIED char *__stpcpy_chk(char *to, const char *from, size_t room) {
  return __strcpy_chk(to, from, room), to + strlen(to);
}

SUPPLIED char *__strncat_chk(char *to, const char *from, size_t most, size_t room) {
  return checkRoom(strlen(to) + strnlen(from, most) + 1, room), strncat(to, from, most);
}

SUPPLIED char *__stpncpy_chk(char *to, const char *from, size_t bytes, size_t room) {
  return checkRoom(bytes, room), stpncpy(to, from, bytes);
}

SUPPLIED char *__strncpy_chk(char *to, const char *from, size_t bytes, size_t room) {
  return __stpncpy_chk(to, from, bytes, room), to;
}

extern "C" int vsnprintf(char *to, size_t size, const char *format, __builtin_va_list list);

// These have the room before the format, and before it the level of fortification.
SUPPLIED int __vsnprintf_chk(char *to, size_t size, int, size_t room, const char *format,
                             __builtin_va_list list) {
  return checkRoom(size, room), vsnprintf(to, size, format, list);
}

SUPPLIED int __vsprintf_chk(char *to, int, size_t room, const char *format,
                            __builtin_va_list list) {
  int length = vsnprintf(to, room, format, list);
  return checkRoom(length + 1L, room), length;
}

SUPPLIED int __snprintf_chk(char *to, size_t size, int level, size_t room, const char *format,
                            ...) {
  __builtin_va_list list;
  __builtin_va_start(list, format);
  int length = __vsnprintf_chk(to, size, level, room, format, list);
  __builtin_va_end(list);
  return length;
}

SUPPLIED int __sprintf_chk(char *to, int level, size_t room, const char *format, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, format);
  int length = __vsprintf_chk(to, level, room, format, list);
  __builtin_va_end(list);
  return length;
}
