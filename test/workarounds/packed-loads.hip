// RUN: %{setup} && %{hip} -O2 %{with-link} %s -lamdhip64 -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: packedMember 320

#include "launch.h"

struct [[gnu::packed]] alignas(4) Packed {
  char first;
  unsigned second;
};
__device__ Packed packed = {1, 5};

KERNEL(packedMember) { atomicAdd(sum, *reinterpret_cast<unsigned *>(&packed.first + 1)); }

int main() { RUN(packedMember); }
