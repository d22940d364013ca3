// The upper half of a 64-bit `or` is all ones if that of one operand is, and a packed member
// may be read through a plain pointer.

// RUN: %{prepare}
// RUN: export WAYS="sliced"
// RUN: %{as-hip} -O2

//--- main.cpp
#include "offload.h"
DEVICE unsigned long long words[lanes];
DEVICE NOINLINE void setAllButLowest(unsigned long long *word, unsigned flag) {
  *word |= ~static_cast<unsigned long long>(flag != 0);
}

KERNEL(upperHalf) {
  setAllButLowest(&words[lane], lane);
  return words[lane] >> 56;
}

struct [[gnu::packed]] alignas(4) Packed {
  char first;
  unsigned second;
};
DEVICE Packed packed = {1, 5};
KERNEL(packedMember) { return *reinterpret_cast<unsigned *>(&packed.first + 1); }

DEVICE unsigned cells[lanes];
// A load before a barrier does not see what another wave stores after it.
KERNEL(beforeBarrier) {
  unsigned first = cells[0];
  BARRIER();
  if (lane < words[0] % 1000)
    cells[lane] += first + 3;
  return cells[lane];
}

int main() {
  RUN(upperHalf);
  RUN(packedMember);
  RUN(beforeBarrier);
}

//--- expected
// upperHalf 32640
// packedMember 640
// beforeBarrier 384
