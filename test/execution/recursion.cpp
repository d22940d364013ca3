// Recursion, within a file and between two, gives the kernels that reach it a dynamic stack.

// RUN: %{prepare}
// RUN: %{as-hip} -O2 -DSTACK_BYTES=8192
// RUN: %{as-openmp} -O2

//--- recursive.h
#include "offload.h"
BEGIN_DEVICE
DEVICE unsigned fibonacci(unsigned), down(unsigned, unsigned), up(unsigned, unsigned);
END_DEVICE

//--- first.cpp
#include "recursive.h"
BEGIN_DEVICE
DEVICE unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
DEVICE NOINLINE unsigned down(unsigned depth, unsigned x) {
  return depth ? up(depth - 1, pressStack<40>(x)) * 3 + x : x;
}
END_DEVICE

KERNEL(direct) { return fibonacci(lane % 10); }
KERNEL(enterDown) { return down(lane % 16, lane); }

//--- second.cpp
#include "recursive.h"
BEGIN_DEVICE
DEVICE NOINLINE unsigned up(unsigned depth, unsigned x) {
  return depth ? down(depth - 1, pressRegisters<80, 6>(x)) * 5 + x : 1;
}
static DEVICE NOINLINE unsigned aboveTheCycle(unsigned lane) { return up(9, lane) + 1; }
END_DEVICE

KERNEL(enterUp) { return up(lane % 16, lane); }
KERNEL(enterFromAbove) { return aboveTheCycle(lane); }
KERNEL(none) { return lane; }

int main() {
  RUN(direct);
  RUN(enterDown);
  RUN(enterUp);
  RUN(enterFromAbove);
  RUN(none);
}

//--- expected
// direct 1089
// enterDown 3981626512
// enterUp 153197210
// enterFromAbove 1007755155
// none 8128
