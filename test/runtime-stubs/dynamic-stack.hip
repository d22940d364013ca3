// A dynamic stack has 1 KiB, or what the program asks for up to 16 KiB.

// RUN: %{setup} && %{hip} -O2 %s -lamdhip64 -o test
// DEFINE: %{run} = timeout 60 offlink run ./test
// DEFINE: %{overflows} = 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// RUN: %{run} 2 | grep -x "depth 2"
// RUN: not %{run} 4 %{overflows} -DSIZE=1024
// RUN: %{run} 4 4096 | grep -x "depth 4"
// RUN: not %{run} 16 4096 %{overflows} -DSIZE=4096
// RUN: %{run} 40 32768 | grep -x "depth 40"
// RUN: not %{run} 64 32768 %{overflows} -DSIZE=16384
// OVERFLOW: scratch write {{.*}} is beyond the [[SIZE]] bytes declared

#include "mini-hip.h"

extern "C" unsigned long strtoul(const char *, char **, int);

__device__ unsigned reached;

/// Each call takes a little more than 256 bytes.
__device__ __noinline__ unsigned descend(unsigned depth) {
  volatile unsigned frame[64];
  frame[depth % 64] = 1;
  unsigned below = depth > 1 ? descend(depth - 1) : 0;
  return below + frame[depth % 64];
}

__global__ void start(unsigned depth) { reached = descend(depth); }

int main(int count, char **arguments) {
  if (count > 2)
    hipDeviceSetLimit(hipLimitStackSize, strtoul(arguments[2], nullptr, 10));
  start<<<1, 1>>>(strtoul(arguments[1], nullptr, 10));
  unsigned depth = 0;
  hipMemcpyFromSymbol(&depth, &reached, sizeof depth);
  printf("depth %u\n", depth);
}
