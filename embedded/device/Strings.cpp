// The functions of <string.h> that need no heap.
#include "embedded/device/Support.h"

namespace {

using Byte = unsigned char;

size_t lengthOf(const char *text, size_t most = SIZE_MAX) {
  size_t length = 0;
  while (length < most && text[length] != 0)
    ++length;
  return length;
}

/// The terminator, if the text lacks the character.
char *findOrEnd(const char *text, char wanted) {
  while (*text != 0 && *text != wanted)
    ++text;
  return const_cast<char *>(text);
}

size_t spanOf(const char *text, const char *set, bool areInSet) {
  size_t length = 0;
  while (text[length] != 0 && (*findOrEnd(set, text[length]) != 0) == areInSet)
    ++length;
  return length;
}

int compare(const char *a, const char *b, size_t most, bool ignoresCase) {
  auto fold = [&](Byte c) { return ignoresCase && c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  for (size_t i = 0; i < most; ++i)
    if (int difference = fold(a[i]) - fold(b[i]); difference != 0 || a[i] == 0)
      return difference;
  return 0;
}

const char *search(const char *text, const char *wanted, bool ignoresCase) {
  for (size_t length = lengthOf(wanted); compare(text, wanted, length, ignoresCase) != 0; ++text)
    if (*text == 0)
      return nullptr;
  return text;
}

/// Returns the new terminator.
char *copyText(char *to, const char *from, size_t most = SIZE_MAX) {
  size_t length = lengthOf(from, most);
  __builtin_memcpy(to, from, length);
  to[length] = 0;
  return to + length;
}

} // namespace

// The back end expands the builtins into loops.
SUPPLIED void *memcpy(void *to, const void *from, size_t n) {
  return __builtin_memcpy(to, from, n);
}
SUPPLIED void *memmove(void *to, const void *from, size_t n) {
  return __builtin_memmove(to, from, n);
}
SUPPLIED void *memset(void *to, int value, size_t n) { return __builtin_memset(to, value, n); }
SUPPLIED void bzero(void *to, size_t n) { __builtin_memset(to, 0, n); }

SUPPLIED void *mempcpy(void *to, const void *from, size_t n) {
  return static_cast<Byte *>(__builtin_memcpy(to, from, n)) + n;
}

SUPPLIED int memcmp(const Byte *a, const Byte *b, size_t n) {
  for (size_t i = 0; i < n; ++i)
    if (a[i] != b[i])
      return a[i] - b[i];
  return 0;
}

SUPPLIED int bcmp(const Byte *a, const Byte *b, size_t n) { return memcmp(a, b, n); }

SUPPLIED const Byte *memchr(const Byte *bytes, int wanted, size_t n) {
  for (size_t i = 0; i < n; ++i)
    if (bytes[i] == static_cast<Byte>(wanted))
      return bytes + i;
  return nullptr;
}

SUPPLIED const Byte *memrchr(const Byte *bytes, int wanted, size_t n) {
  while (n-- > 0)
    if (bytes[n] == static_cast<Byte>(wanted))
      return bytes + n;
  return nullptr;
}

SUPPLIED void *memccpy(Byte *to, const Byte *from, int last, size_t n) {
  const Byte *found = memchr(from, last, n);
  void *end = mempcpy(to, from, found ? found - from + 1 : n);
  return found ? end : nullptr;
}

SUPPLIED size_t strlen(const char *text) { return lengthOf(text); }
SUPPLIED size_t strnlen(const char *text, size_t most) { return lengthOf(text, most); }
SUPPLIED int strcmp(const char *a, const char *b) { return compare(a, b, SIZE_MAX, false); }
SUPPLIED int strcoll(const char *a, const char *b) { return strcmp(a, b); }
SUPPLIED int strncmp(const char *a, const char *b, size_t n) { return compare(a, b, n, false); }
SUPPLIED int strcasecmp(const char *a, const char *b) { return compare(a, b, SIZE_MAX, true); }
SUPPLIED int strncasecmp(const char *a, const char *b, size_t n) { return compare(a, b, n, true); }
SUPPLIED char *stpcpy(char *to, const char *from) { return copyText(to, from); }
SUPPLIED char *strcpy(char *to, const char *from) { return copyText(to, from), to; }
SUPPLIED char *strcat(char *to, const char *from) { return copyText(to + lengthOf(to), from), to; }

SUPPLIED char *strncat(char *to, const char *from, size_t most) {
  return copyText(to + lengthOf(to), from, most), to;
}

SUPPLIED char *stpncpy(char *to, const char *from, size_t n) {
  size_t length = lengthOf(from, n);
  __builtin_memcpy(to, from, length);
  __builtin_memset(to + length, 0, n - length);
  return to + length;
}

SUPPLIED char *strncpy(char *to, const char *from, size_t n) { return stpncpy(to, from, n), to; }
SUPPLIED char *strchrnul(const char *text, int wanted) { return findOrEnd(text, wanted); }

SUPPLIED char *strchr(const char *text, int wanted) {
  char *found = findOrEnd(text, wanted);
  return *found == static_cast<char>(wanted) ? found : nullptr;
}

SUPPLIED const Byte *strrchr(const char *text, int wanted) {
  return memrchr(reinterpret_cast<const Byte *>(text), wanted, lengthOf(text) + 1);
}

SUPPLIED const char *strstr(const char *text, const char *wanted) {
  return search(text, wanted, false);
}
SUPPLIED const char *strcasestr(const char *text, const char *wanted) {
  return search(text, wanted, true);
}

SUPPLIED const Byte *memmem(const Byte *bytes, size_t n, const Byte *wanted, size_t length) {
  for (size_t at = 0; length <= n && at <= n - length; ++at)
    if (memcmp(bytes + at, wanted, length) == 0)
      return bytes + at;
  return nullptr;
}

SUPPLIED size_t strxfrm(char *to, const char *from, size_t room) {
  size_t length = lengthOf(from);
  if (length < room)
    copyText(to, from);
  return length;
}

SUPPLIED size_t strspn(const char *text, const char *set) { return spanOf(text, set, true); }
SUPPLIED size_t strcspn(const char *text, const char *set) { return spanOf(text, set, false); }

SUPPLIED const char *strpbrk(const char *text, const char *set) {
  text += spanOf(text, set, false);
  return *text != 0 ? text : nullptr;
}

SUPPLIED char *strtok_r(char *text, const char *separators, char **rest) {
  char *token = text ? text : *rest;
  token += spanOf(token, separators, true);
  *rest = token + spanOf(token, separators, false);
  if (**rest != 0)
    *(*rest)++ = 0;
  return *token != 0 ? token : nullptr;
}

SUPPLIED char *strtok(char *text, const char *separators) {
  static char *rest;
  return strtok_r(text, separators, &rest);
}

SUPPLIED char *strsep(char **rest, const char *separators) {
  char *token = *rest;
  if (!token)
    return nullptr;
  char *end = token + spanOf(token, separators, false);
  *rest = *end != 0 ? end + 1 : nullptr;
  *end = 0;
  return token;
}
