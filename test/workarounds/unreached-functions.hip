// RUN: %{setup} && %{hip} -O0 %{with-link} %s -lamdhip64 -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: deadCall 64

#include "launch.h"

static __device__ unsigned neverCalled() { return 2; }

KERNEL(deadCall) {
  atomicAdd(sum, 1U);
  return;
  // The label makes clang emit this block, which the back end then deletes.
[[maybe_unused]] unreachable:
  atomicAdd(sum, neverCalled());
}

int main() { RUN(deadCall); }
