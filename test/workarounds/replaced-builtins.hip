// RUN: %{setup} && %{hip} -O2 -fvisibility-global-new-delete=force-hidden %{with-link} \
// RUN:   %s -lamdhip64 -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: keptAcrossNew 2016

#include "launch.h"

__device__ unsigned pool[64];

// A function that is tail-called always saves its registers.
[[clang::not_tail_called]] __device__ __noinline__ void *operator new(size_t) {
  // This is the first of the registers that a callee has to save.
  asm volatile("v_mov_b32 v40, 0" : : : "v40");
  return pool + threadIdx.x;
}

KERNEL(keptAcrossNew) {
  volatile unsigned hidden = threadIdx.x;
  unsigned kept = hidden;
  auto *cell = static_cast<volatile unsigned *>(operator new(sizeof(unsigned)));
  *cell = kept;
  atomicAdd(sum, +*cell);
}

int main() { RUN(keptAcrossNew); }
