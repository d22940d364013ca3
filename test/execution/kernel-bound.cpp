// Large functions that are legal only together with their callers, or with their kernel's LDS.

// RUN: %{prepare}
// RUN: %{as-hip} -O2

//--- functions.h
#include "offload.h"
struct Receipt {
  DEVICE ~Receipt() {}
};
DEVICE unsigned sized(unsigned x, unsigned words), optional(unsigned x, bool enabled);
DEVICE unsigned shifted(unsigned x, unsigned bits), crossed(unsigned **tiles, unsigned lane);
DEVICE Receipt deposit(unsigned &to, unsigned x);

//--- functions.cpp
#include "functions.h"
DEVICE NOINLINE unsigned sized(unsigned x, unsigned words) {
  auto *buffer = static_cast<volatile unsigned *>(__builtin_alloca(4 * words));
  buffer[x % words] = pressRegisters<10, 10>(x);
  return buffer[x % words];
}

#ifdef __AMDGPU__
DEVICE unsigned neverDefined(unsigned x);
#else
DEVICE unsigned neverDefined(unsigned x) { return x; }
#endif
DEVICE NOINLINE unsigned optional(unsigned x, bool enabled) {
  return pressRegisters<10, 10>(enabled ? neverDefined(x) : x);
}

DEVICE NOINLINE unsigned shifted(unsigned x, unsigned bits) {
#ifdef __AMDGPU__
  asm("v_lshlrev_b32 %0, %1, %0" : "+v"(x) : "i"(bits));
#else
  x <<= bits;
#endif
  return pressRegisters<10, 10>(x);
}

DEVICE unsigned crossed(unsigned **tiles, unsigned lane) {
  return mirror(tiles[0], lane, lane) * mirror(tiles[1], lane, 3);
}

DEVICE NOINLINE Receipt deposit(unsigned &to, unsigned x) {
  to += pressRegisters<10, 10>(x);
  return {};
}

//--- kernels.cpp
#include "functions.h"
KERNEL(constantSize) { return sized(lane, 6); }
KERNEL(disabled) { return optional(lane, false); }
KERNEL(immediate) { return shifted(lane, 3); }
KERNEL(tableOfTiles) {
  TILE(left, lanes);
  TILE(right, lanes);
  unsigned *tiles[] = {left, right};
  return crossed(tiles, lane);
}
KERNEL(emptyResult) {
  unsigned total = 1;
  Receipt receipt = deposit(total, lane);
  return total;
}

int main() {
  RUN(constantSize);
  RUN(disabled);
  RUN(immediate);
  RUN(tableOfTiles);
  RUN(emptyResult);
}

//--- expected
// constantSize 3325431850
// disabled 3325431850
// immediate 2475815087
// tableOfTiles 24384
// emptyResult 3325431978
