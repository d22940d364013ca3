// RUN: %{setup} && %{omp} -O2 -I%S/../execution/Inputs %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

#include "mini-omp.h"

int main() {
  // Each iteration appends its thread's number.
  long trail[8] = {1}, rows[3][3] = {};
#pragma omp target parallel for ordered(1) schedule(static, 2) num_threads(3) map(trail)
  for (int i = 1; i < 8; ++i) {
#pragma omp ordered depend(sink : i - 1)
    trail[i] = trail[i - 1] * 10 + omp_get_thread_num();
#pragma omp ordered depend(source)
  }
  printf("%ld\n", trail[7]); // CHECK: 10011220

#pragma omp target parallel for ordered(2) schedule(static) num_threads(3) map(rows)
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) {
#pragma omp ordered depend(sink : i - 1, j)
      rows[i][j] = (i > 0 ? rows[i - 1][j] : j) * 10 + omp_get_thread_num();
#pragma omp ordered depend(source)
    }
  printf("%ld\n", rows[2][2]); // CHECK-NEXT: 2012
}
