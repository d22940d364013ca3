// The fault shows only where the image is linked whole.

// RUN: %{setup} && %{hip} -O2 -Wl,--offlink-split=none %{with-link} %s -lamdhip64 -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: twoCallsDeep 2016

#include "launch.h"

__device__ unsigned mirror() {
  __shared__ unsigned tile[64];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  return tile[63 - threadIdx.x];
}
__device__ unsigned (*pointer)() = mirror;

__device__ __noinline__ unsigned inner() { return pointer() + 1; }
__device__ __noinline__ unsigned outer() { return inner() - 1; }
KERNEL(twoCallsDeep) { atomicAdd(sum, outer()); }

int main() { RUN(twoCallsDeep); }
