// RUN: %{setup} && %{run-linked} | FileCheck %s
// RUN: %{run-compiled} -O1 | FileCheck %s
// CHECK: 384

#include "mini-hip.h"

enum { lanes = 128 };
__device__ unsigned cells[lanes], limit = lanes;

// A load before a barrier does not see what another wave stores after it.
__global__ void beforeBarrier() {
  unsigned first = cells[0];
  __syncthreads();
  if (threadIdx.x < limit)
    cells[threadIdx.x] += first + 3;
}

int main() {
  unsigned copy[lanes], sum = 0;
  beforeBarrier<<<1, lanes>>>();
  hipMemcpyFromSymbol(copy, &cells, sizeof copy);
  for (unsigned cell : copy)
    sum += cell;
  printf("%u\n", sum);
}
