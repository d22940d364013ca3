// The back end widens an atomic on a byte or two to their word, past the end of what is mapped.

// RUN: %{setup} && %{omp} -O1 %{offlink} %s -o program
// RUN: %{offlink-run} ./program | FileCheck %s
// RUN: offlink run --sanitize ./program | FileCheck %s
// CHECK: 70 127

#include "Inputs/mini-omp.h"

int main() {
  char count = 0;
  short bits = 0;
#pragma omp target parallel for map(count, bits)
  for (int i = 0; i < 70; ++i) {
#pragma omp atomic
    ++count;
#pragma omp atomic
    bits |= 1 << i % 7;
  }
  printf("%d %d\n", count, bits);
}
