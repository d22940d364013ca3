// RUN: %{setup} && %{omp} -O2 -I%S/../execution/Inputs %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

#include "mini-omp.h"

int main() {
  int out[5] = {};
#pragma omp target map(out)
  {
    int sum = 100, scratch = 7;
#pragma omp parallel num_threads(1)
    sum += scratch;
#pragma omp simd reduction(+ : sum) private(scratch)
    for (int i = 0; i < 4; ++i) {
      scratch = i;
      sum += scratch;
    }
    out[0] = sum;
    out[1] = scratch;
  }
#pragma omp target teams num_teams(1) map(out)
  {
    int scratch = 7, counter = 9;
#pragma omp parallel num_threads(1)
    scratch += counter;
#pragma omp distribute private(scratch)
    for (counter = 0; counter < 3; ++counter) {
      scratch = 0;
#pragma omp parallel for reduction(+ : scratch)
      for (int i = 0; i < 10; ++i)
        scratch += counter;
      out[2] = scratch;
    }
    out[3] = scratch;
    out[4] = counter;
  }
  printf("%d %d %d %d %d\n", out[0], out[1], out[2], out[3], out[4]); // CHECK: 113 7 20 16 9
}
