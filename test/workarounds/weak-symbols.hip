// RUN: %{setup} && %{hip} -O2 %{with-link} %s -lamdhip64 -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: absent 448

#include "launch.h"

[[gnu::weak, gnu::visibility("default")]] extern __device__ unsigned optional;

KERNEL(absent) { atomicAdd(sum, &optional ? optional : 7); }

int main() { RUN(absent); }
