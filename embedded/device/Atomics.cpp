// Atomic operations on objects that the hardware cannot access at once. Each has a lock.
#include "embedded/device/Support.h"

namespace {

constexpr unsigned lockCount = 256, lanes = 64;

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): they are one for the image.
uint32_t locks[lockCount];

/// A lane that waits for a lock stalls its whole wave, and with it any lane that holds the lock. So
/// the lanes of a wave take turns.
template <class Step> void withLock(const void *object, Step step) {
  uint32_t *lock = &locks[reinterpret_cast<uintptr_t>(object) / 16 % lockCount];
  unsigned lane = __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
  bool isDone = false;
  while (uint64_t waiting = ballot(!isDone))
    if (lane == static_cast<unsigned>(__builtin_ctzl(waiting)) % lanes) {
      while (__atomic_exchange_n(lock, 1, __ATOMIC_SEQ_CST) != 0)
        __builtin_amdgcn_s_sleep(1);
      step();
      __atomic_store_n(lock, 0, __ATOMIC_SEQ_CST);
      isDone = true;
    }
}

using Byte = unsigned char;

void copy(Byte *to, const Byte *from, size_t size) {
  for (size_t i = 0; i < size; ++i)
    to[i] = from[i];
}

} // namespace

// Clang has builtins of these names.
SUPPLIED void load(size_t, const Byte *, Byte *, int) __asm__("__atomic_load");
SUPPLIED void store(size_t, Byte *, const Byte *, int) __asm__("__atomic_store");
SUPPLIED void exchange(size_t, Byte *, const Byte *, Byte *, int) __asm__("__atomic_exchange");
SUPPLIED bool compareExchange(size_t, Byte *, Byte *, const Byte *, int,
                              int) __asm__("__atomic_compare_exchange");
SUPPLIED bool isLockFree(size_t, const void *) __asm__("__atomic_is_lock_free");

void load(size_t size, const Byte *object, Byte *result, int) {
  withLock(object, [&] { copy(result, object, size); });
}

void store(size_t size, Byte *object, const Byte *value, int) {
  withLock(object, [&] { copy(object, value, size); });
}

void exchange(size_t size, Byte *object, const Byte *value, Byte *result, int) {
  withLock(object, [&] {
    for (size_t i = 0; i < size; ++i) {
      Byte old = object[i];
      object[i] = value[i];
      result[i] = old;
    }
  });
}

bool compareExchange(size_t size, Byte *object, Byte *expected, const Byte *desired, int, int) {
  bool isEqual = true;
  withLock(object, [&] {
    for (size_t i = 0; i < size; ++i)
      isEqual &= object[i] == expected[i];
    copy(isEqual ? object : expected, isEqual ? desired : object, size);
  });
  return isEqual;
}

bool isLockFree(size_t size, const void *object) {
  return size <= 8 && __builtin_popcountl(size) == 1 &&
         reinterpret_cast<uintptr_t>(object) % size == 0;
}
