// RUN: %{setup} && %{omp} -O2 -I%S/../execution/Inputs %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

#include "mini-omp.h"

int main() {
  int x = 9, matched = 0, exchanged = 0, largest = 0, smallest = 0;
  long wide = -1, failed = -1;
  float real = 1, realLargest = 0;
#pragma omp target defaultmap(tofrom : scalar)
  {
#pragma omp atomic compare capture
    {
      matched = x == 9;
      if (matched) {
        x = 4;
      }
    }
#pragma omp atomic compare capture
    {
      x = x == 4 ? matched + 5 : x;
      exchanged = x;
    }
#pragma omp atomic compare capture
    {
      x = x < 20 ? 20 : x;
      largest = x;
    }
#pragma omp atomic compare capture
    {
      x = 30 < x ? 30 : x;
      smallest = x;
    }
#pragma omp atomic compare capture
    {
      wide = x;
      x = x > 7 ? 7 : x;
    }
#pragma omp atomic compare capture
    if (x == 8) {
      x = 0;
    } else {
      failed = x;
    }
#pragma omp atomic compare capture
    {
      real = real < 2.5 ? 2.5 : real;
      realLargest = real;
    }
  }
  // CHECK: 7 1 6 20 20 20 7 2.5
  printf("%d %d %d %d %d %ld %ld %g\n", x, matched, exchanged, largest, smallest, wide, failed,
         realLargest);
}
