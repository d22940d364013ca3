// RUN: %{setup} && %{omp} -O2 -I%S/../execution/Inputs %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

#include "mini-omp.h"

[[gnu::noinline]] static int twice(const int *number) { return 2 * *number; }

static void run(int &number, int (&out)[2]) {
#pragma omp target teams num_teams(1) firstprivate(number) map(out)
  out[0] = twice(&number);
#pragma omp target map(out)
  {
    ++number;
#pragma omp parallel num_threads(5)
#pragma omp atomic
    number += 10;
    out[1] = number;
  }
}

int main() {
  int number = 21, out[2] = {};
  run(number, out);
  printf("%d %d %d\n", out[0], out[1], number); // CHECK: 42 72 21
}
