// RUN: %{setup} && %{omp} -O2 -I%S/../execution/Inputs %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

#include "mini-omp.h"

int main() {
  int cells[4] = {}, sum = 0, step = 3;
#pragma omp target map(cells, sum)
#pragma omp parallel master taskloop
  for (int i = 0; i < 4; ++i) {
    cells[i] = i * step;
#pragma omp atomic
    sum += i;
  }
  printf("%d %d\n", cells[3], sum); // CHECK: 9 6
}
