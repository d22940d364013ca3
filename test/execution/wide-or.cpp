// The upper half of a 64-bit `or` is all ones if that of one operand is.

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

int main() { RUN(upperHalf); }

//--- expected
// upperHalf 32640
