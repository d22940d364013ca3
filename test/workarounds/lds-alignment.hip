// A failed slice would be planned again without the shared function, so the link's log is checked.

// RUN: %{setup} && %{hip} -O2 %{with-link} %s -lamdhip64 -o program -Wl,--wrapper-verbose 2>log
// RUN: not grep replanned log
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: afterFixed 28800

#include "launch.h"

// It is large enough to be compiled once, so its variable takes the first four bytes of LDS.
__device__ __noinline__ unsigned broadcast(unsigned value) {
  __shared__ unsigned word;
  volatile unsigned ballast = scramble<200>(value);
  if (threadIdx.x == 5)
    word = value;
  __syncthreads();
  return word;
}

// These twelve bytes follow, and LLVM would like to align them to 16.
KERNEL(afterFixed) {
  __shared__ unsigned a, b, c;
  a = b = c = 0;
  __syncthreads();
  atomicAdd(&a, 1U), atomicAdd(&b, 2U), atomicAdd(&c, 4U);
  unsigned two = broadcast(2);
  atomicAdd(sum, a + b + c + two);
}
KERNEL(otherCaller) { atomicAdd(sum, broadcast(*sum)); }

int main() { RUN(afterFixed); }
