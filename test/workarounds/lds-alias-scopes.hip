// RUN: %{setup} && %{run-linked} | FileCheck %s --match-full-lines
// RUN: %{run-compiled} -O2 | FileCheck %s --match-full-lines
// CHECK: copyAfterStore 448

#include "launch.h"

struct Row {
  unsigned words[4];
};

KERNEL(copyAfterStore) {
  __shared__ Row copy[64], front[64], back[64];
  volatile unsigned zero = 0, hidden = threadIdx.x;
  unsigned lane = threadIdx.x, sameLane = hidden;
  Row *current = zero ? back : front;
  front[lane].words[1] = 2;
  back[lane].words[1] = 9;
  __syncthreads();
  front[lane].words[1] = 7;
  copy[lane] = current[sameLane];
  __syncthreads();
  atomicAdd(sum, copy[sameLane].words[1]);
}

int main() { RUN(copyAfterStore); }
