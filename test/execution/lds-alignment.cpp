// LDS that follows a fixed variable of odd size keeps the alignment that its code assumes.

// RUN: %{prepare}
// RUN: export WAYS="whole sliced 1 2"
// RUN: %{as-hip} -O2 -DDYNAMIC_LDS=1024

//--- callees.cpp
#include "offload.h"
DEVICE NOINLINE unsigned withFlag(unsigned lane) {
  TILE(flag, 1);
  if (lane == 5)
    flag[0] = 9;
  BARRIER();
  return pressRegisters<10, 10>(flag[0] + lane);
}

DEVICE NOINLINE unsigned throughPool(unsigned lane) {
#ifdef __HIP__
  extern __shared__ double pool[];
#else
  static double pool[lanes];
#endif
  pool[lane] = lane;
  BARRIER();
  return lane * unsigned(pool[lanes - 1 - lane]);
}

//--- kernels.cpp
#include "offload.h"
DEVICE unsigned withFlag(unsigned lane), throughPool(unsigned lane);

KERNEL(scalars) {
  TILE(a, 1);
  TILE(b, 1);
  TILE(c, 1);
  if (lane == 0)
    a[0] = b[0] = c[0] = 1;
  BARRIER();
  addAtomically(a[0], 1U), addAtomically(b[0], 2U), addAtomically(c[0], lane);
  BARRIER();
  return withFlag(lane) + a[0] * b[0] * c[0];
}
KERNEL(dynamic) { return withFlag(lane) + throughPool(lane); }

int main() {
  RUN(scalars);
  RUN(dynamic);
}

//--- expected
// scalars 3893627712
// dynamic 3757613120
