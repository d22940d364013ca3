// What a run says without --sanitize.

// RUN: %{setup} && %{program}
#include "cases.h"

__device__ int element(const int *words, unsigned index) { return words[index]; }

extern "C" __global__ void overrun(int *out, const int *in) {
  out[0] = element(in, threadIdx.y * 8 + threadIdx.x);
}
// RUN: not timeout 60 offlink run ./program overrun 2>&1 | FileCheck %s --check-prefix=BEYOND
// BEYOND:      error: kernel 'overrun': global read of 4 bytes at 0x{{.*}} is outside any allocation
// BEYOND:        in wave 1 of workgroup (0, 0, 0), work-item (4, 12, 0)
// BEYOND-NEXT:   at {{.*}}plain-run.hip:6:{{[0-9]+}} in element(int const*, unsigned int)
// BEYOND-NEXT:   inlined at {{.*}}plain-run.hip:9:{{[0-9]+}} in overrun
// BEYOND-NEXT:   address 0x{{.*}} is 0 bytes after a device allocation of 400 bytes

extern "C" __global__ void order(int *log, int *next) {
  __shared__ unsigned tile[128];
  unsigned x = threadIdx.x;
  for (int i = 0; i < log[8] + 100; ++i)
    x = (x ^ x >> 3) * (x + 5) + (x ^ x >> 5) * (x + 7) + (x ^ x >> 7) * (x + 9);
  tile[threadIdx.x] = x;
  __syncthreads();
  if (threadIdx.x % 64 == 0)
    log[atomicAdd(next, 1)] = int(2 * blockIdx.x + threadIdx.x / 64 + (tile[1] == 1));
}
// RUN: timeout 60 offlink run --stats --lines 1 ./program order 2>&1 | FileCheck %s --check-prefix=STATS
// STATS:      01234567
// STATS:      kernel 'order': 1 launch,
// STATS-NEXT:   accesses: 8 global, 0 flat, 16 LDS, 0 scratch; 8 atomics, 8 barriers
// STATS:      the source lines with the most wave instructions:
// STATS-NEXT:   {{[0-9]+ +[6-9][0-9].[0-9]}}%  {{.*}}plain-run.hip:22
// STATS-NOT:  plain-run.hip

// A seed gives its own order, and the same one each time.
// RUN: for seed in $(seq 8); do timeout 60 offlink run --seed $seed ./program order; done > orders
// RUN: test $(sort -u orders | wc -l) -ge 4
// RUN: timeout 60 offlink run --seed 8 ./program order | diff - <(tail -1 orders)
int main(int, char **arguments) {
  if (is(arguments[1], "overrun"))
    overrun<<<1, dim3(8, 16)>>>(zeros(1), zeros(100));
  int *log = zeros(9), seen[8];
  order<<<4, 128>>>(log, zeros(1));
  hipMemcpy(seen, log, sizeof seen);
  for (int wave : seen)
    printf("%d", wave);
  printf("\n");
}
