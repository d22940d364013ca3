// Many lanes of one wave, and many waves, use the library's locks, guards and heap at once.

// With ROCm 7's heap the callees' registers overflow a compute unit, and the verifier steps in.
// RUN: %if llvm-21 || llvm-23 %{ export MAY_REPLAN=1 %}
// RUN: %{split} && %{agree} -O2 -Wno-error=atomic-alignment
// RUN: %if llvm-19 %{ %{agree} -O0 -Wno-error=atomic-alignment %}

//--- contention.cpp
#include "offload.h"

using Size = decltype(sizeof 0);
namespace std {
enum class align_val_t : Size {};
struct nothrow_t {};
} // namespace std

#ifdef __HIP__
#define DECLARE(Result, form, ...) __device__ Result operator form(__VA_ARGS__)
#else
#define DECLARE(Result, form, ...) Result operator form(__VA_ARGS__)
#endif
#define ALL_FORMS(...)                                                                             \
  DECLARE(void *, new, Size __VA_OPT__(, ) __VA_ARGS__);                                           \
  DECLARE(void *, new[], Size __VA_OPT__(, ) __VA_ARGS__);                                         \
  DECLARE(void, delete, void *__VA_OPT__(, ) __VA_ARGS__) noexcept;                                \
  DECLARE(void, delete[], void *__VA_OPT__(, ) __VA_ARGS__) noexcept;
using NoThrow = const std::nothrow_t &;

BEGIN_DEVICE
ALL_FORMS()
ALL_FORMS(std::align_val_t)
ALL_FORMS(NoThrow)
ALL_FORMS(std::align_val_t, NoThrow)
DECLARE(void, delete, void *, Size) noexcept;
DECLARE(void, delete[], void *, Size) noexcept;
DECLARE(void, delete, void *, Size, std::align_val_t) noexcept;
DECLARE(void, delete[], void *, Size, std::align_val_t) noexcept;

extern "C" {
DEVICE void *calloc(Size, Size), free(void *);
DEVICE char *strdup(const char *), *strndup(const char *, Size);
DEVICE int __cxa_guard_acquire(long *);
DEVICE void __cxa_guard_release(long *);
}

struct Triple {
  long first, second, third;
};
DEVICE Triple triple, swapped;
DEVICE __int128 wide;
DEVICE long guards[3];
DEVICE unsigned initialised[3], starts;

DEVICE unsigned fill(void *block, unsigned lane, Size alignment) {
  auto *words = static_cast<volatile unsigned *>(block);
  words[0] = words[5] = lane;
  BARRIER();
  return words[0] + words[5] + reinterpret_cast<Size>(block) % alignment;
}
END_DEVICE

KERNEL(atomics) {
  Triple seen, next, own = {1, lane, 2 * lane};
  __atomic_load(&triple, &seen, __ATOMIC_SEQ_CST);
  do
    next = {seen.first + 1, seen.second + lane, seen.third - 1};
  while (
      !__atomic_compare_exchange(&triple, &seen, &next, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
  __atomic_fetch_add(&wide, __int128(lane) << 60, __ATOMIC_SEQ_CST);
  __atomic_exchange(&swapped, &own, &next, __ATOMIC_SEQ_CST);
  __atomic_store(&swapped, &own, __ATOMIC_SEQ_CST);
  BARRIER();
  __int128 total = __atomic_load_n(&wide, __ATOMIC_SEQ_CST);
  BARRIER();
  bool replaced =
      __atomic_compare_exchange_n(&wide, &total, 1, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  BARRIER();
  __atomic_store_n(&wide, 0, __ATOMIC_SEQ_CST);
  return triple.first + triple.second + (next.third != 2 * next.second) +
         (replaced ? total >> 64 : 0);
}

// HIP has no local statics with initialisers, so this is written as clang writes them.
KERNEL(guardsByHand) {
  unsigned own = 0;
  if (__cxa_guard_acquire(&guards[lane % 3]) != 0) {
    own = 1000;
    initialised[lane % 3] += 7;
    __cxa_guard_release(&guards[lane % 3]);
  }
  return own + initialised[lane % 3];
}

KERNEL(localStatic) {
#ifdef __HIP__
  return 42;
#else
  static unsigned first = 41 + (addAtomically(starts, 1U), opaque(0U));
  return first + starts;
#endif
}

#ifndef __HIP__
BEGIN_DEVICE
template <unsigned number> unsigned &instance() {
  static unsigned value = opaque(number);
  return value;
}
END_DEVICE

// The optimiser merges the two initialisers.
KERNEL(eitherStatic) { return opaque(lane) % 2 ? instance<7>() : instance<8>(); }
#else
KERNEL(eitherStatic) { return 8 - lane % 2; }
#endif

KERNEL(heap) {
  constexpr std::align_val_t page{256};
  std::nothrow_t noThrow;
  unsigned sum = 0;
  auto use = [&](void *block, Size alignment) {
    return sum += fill(block, lane, alignment), block;
  };
  operator delete(use(operator new(32), 16));
  operator delete[](use(operator new[](32), 16));
  operator delete(use(operator new(32, noThrow), 16), noThrow);
  operator delete[](use(operator new[](32, noThrow), 16), noThrow);
  operator delete(use(operator new(32, page), 256), page);
  operator delete[](use(operator new[](32, page), 256), page);
  operator delete(use(operator new(32, page, noThrow), 256), page, noThrow);
  operator delete[](use(operator new[](32, page, noThrow), 256), page, noThrow);
  operator delete(use(operator new(32), 16), 32);
  operator delete[](use(operator new[](32), 16), 32);
  operator delete(use(operator new(32, page), 256), 32, page);
  operator delete[](use(operator new[](32, page), 256), 32, page);
  auto *zeros = static_cast<unsigned *>(calloc(6, 4));
  char *whole = strdup("argon"), *part = strndup("argon", 2);
  sum +=
      zeros[0] + zeros[5] + !calloc(opaque(~Size()), 2) + whole[4] + whole[5] + part[1] + part[2];
  free(zeros), free(whole), free(part);
  return sum;
}

int main() {
  RUN(atomics);
  RUN(guardsByHand);
  RUN(localStatic);
  RUN(eitherStatic);
  RUN(heap);
}
