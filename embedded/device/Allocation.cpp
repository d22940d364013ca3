// The forms of `new` that lead to others, every `delete`, and the C functions that only need malloc
// and free.
#include "embedded/device/New.h"

namespace std {
struct nothrow_t {};
[[gnu::weak]] extern const nothrow_t nothrow = {};
} // namespace std

using std::align_val_t;
using NoThrow = const std::nothrow_t &;

// As the standard says, all forms lead to two of `new` and these two of `delete`, so a program need
// replace no others.
[[gnu::weak]] void operator delete(void *object) noexcept { free(object); }

[[gnu::weak]] void operator delete(void *object, align_val_t) noexcept {
  if (object)
    free(static_cast<void **>(object)[-1]);
}

// The library's own `new` would stop the kernel, as there is no exception to catch.
[[gnu::weak]] void *operator new(size_t bytes, NoThrow) noexcept {
  return __offlink_try_new ? __offlink_try_new(bytes) : operator new(bytes);
}

[[gnu::weak]] void *operator new(size_t bytes, align_val_t alignment, NoThrow) noexcept {
  return __offlink_try_aligned_new ? __offlink_try_aligned_new(bytes, alignment)
                                   : operator new(bytes, alignment);
}

#define FORWARD(Result, form, parameters, call)                                                    \
  [[gnu::weak]] Result operator form parameters { return operator call; }

FORWARD(void *, new[], (size_t n), new (n))
FORWARD(void *, new[], (size_t n, align_val_t a), new (n, a))
FORWARD(void *, new[], (size_t n, NoThrow t) noexcept, new (n, t))
FORWARD(void *, new[], (size_t n, align_val_t a, NoThrow t) noexcept, new (n, a, t))
FORWARD(void, delete, (void *p, size_t) noexcept, delete (p))
FORWARD(void, delete, (void *p, NoThrow) noexcept, delete (p))
FORWARD(void, delete, (void *p, size_t, align_val_t a) noexcept, delete (p, a))
FORWARD(void, delete, (void *p, align_val_t a, NoThrow) noexcept, delete (p, a))
FORWARD(void, delete[], (void *p) noexcept, delete (p))
FORWARD(void, delete[], (void *p, align_val_t a) noexcept, delete (p, a))
FORWARD(void, delete[], (void *p, size_t) noexcept, delete[] (p))
FORWARD(void, delete[], (void *p, NoThrow) noexcept, delete[] (p))
FORWARD(void, delete[], (void *p, size_t, align_val_t a) noexcept, delete[] (p, a))
FORWARD(void, delete[], (void *p, align_val_t a, NoThrow) noexcept, delete[] (p, a))

SUPPLIED void *calloc(size_t count, size_t size) {
  size_t bytes = 0;
  void *object = __builtin_mul_overflow(count, size, &bytes) ? nullptr : malloc(bytes);
  return object ? __builtin_memset(object, 0, bytes) : nullptr;
}

extern "C" size_t strnlen(const char *text, size_t most);

SUPPLIED char *strndup(const char *text, size_t most) {
  size_t length = strnlen(text, most);
  auto *copy = static_cast<char *>(malloc(length + 1));
  if (copy)
    static_cast<char *>(__builtin_memcpy(copy, text, length))[length] = 0;
  return copy;
}

SUPPLIED char *strdup(const char *text) { return strndup(text, SIZE_MAX); }
