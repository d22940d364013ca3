// RUN: %{setup} && %{run-linked} | FileCheck %s --match-full-lines
// RUN: %{run-compiled} -O2 | FileCheck %s --match-full-lines
// CHECK: inCallee 2016

#include "launch.h"

__device__ __noinline__ unsigned mirror() {
  extern __shared__ unsigned pool[];
  pool[threadIdx.x] = threadIdx.x;
  __syncthreads();
  return pool[63 - threadIdx.x];
}
KERNEL(inCallee) { atomicAdd(sum, mirror()); }

int main() { RUN(inCallee); }
