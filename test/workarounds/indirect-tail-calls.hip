// RUN: %{setup} && %{hip} -O2 %{with-link} %s -lamdhip64 -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: fromLds 128

#include "launch.h"

__device__ unsigned two() { return 2; }
__device__ unsigned (*pointer)() = two;

// All lanes have the same pointer, but a load from LDS puts it into VGPRs.
__device__ __noinline__ unsigned forward() {
  __shared__ unsigned (*copy)();
  copy = pointer;
  __syncthreads();
  return copy();
}
KERNEL(fromLds) { atomicAdd(sum, forward()); }

int main() { RUN(fromLds); }
