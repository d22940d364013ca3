// Runs a HIP kernel that takes one `unsigned *`, on one wave, and prints the sum that it leaves.
#pragma once

#include "mini-hip.h"

#define KERNEL(name) extern "C" __global__ void name(unsigned *sum)
#define RUN(name) launch(#name, (const void *)name)

inline void launch(const char *name, const void *kernel) {
  unsigned sum = 0, *onDevice;
  hipMalloc(&onDevice, sizeof sum);
  hipMemset(onDevice, 0, sizeof sum);
  void *arguments[] = {&onDevice};
  hipLaunchKernel(kernel, 1, 64, arguments, 1024, nullptr);
  hipMemcpy(&sum, onDevice, sizeof sum);
  printf("%s %u\n", name, sum);
}

/// About 4 * `rounds` instructions that do not fold.
template <unsigned rounds>
__host__ __device__ inline __attribute__((always_inline)) unsigned scramble(unsigned x) {
#pragma unroll
  for (unsigned i = 0; i < rounds; ++i)
    x = (x ^ (x >> (i % 13 + 3))) * (2654435761U + 2 * i) + i;
  return x;
}
