// RUN: %{setup} && %{omp} -O2 -Wno-pass-failed -I%S/../execution/Inputs %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

#include "mini-omp.h"

template <class Number> void findLast(Number &found, int wanted) {
#pragma omp parallel
#pragma omp for lastprivate(conditional : found)
  for (int i = 0; i < 300; ++i)
    if (i == wanted || i == wanted / 2)
      found = i;
}

int main() {
  // CHECK: 200 200
  // CHECK-NEXT: 100 100
  // CHECK-NEXT: -1 -1
  const int wishes[] = {200, 100, 900};
  for (int wanted : wishes) {
    int found = -1, last = 0;
    double real = -1;
#pragma omp target parallel for simd lastprivate(conditional : found) lastprivate(last)
    for (int i = 0; i < 300; ++i) {
      last = i;
      if (i == wanted || i == wanted / 2)
        found = i;
    }
#pragma omp target map(real)
    findLast(real, wanted);
    printf("%d %g\n", found + last - 299, real);
  }

  int right = 0;
#pragma omp target teams distribute parallel for reduction(+ : right)
  for (int row = 0; row < 70; ++row) {
    int found = 0;
#pragma omp simd lastprivate(conditional : found)
    for (int i = 0; i < 70; ++i)
      if (i <= row)
        found = i;
    right += found == row;
  }
  printf("%d\n", right); // CHECK-NEXT: 70

#pragma omp target map(right)
#pragma omp parallel sections firstprivate(right) lastprivate(conditional : right)
  {
    right = 1;
#pragma omp section
    right = 2;
#pragma omp section
    if (wishes[0] == 0)
      right = 3;
  }
  printf("%d\n", right); // CHECK-NEXT: 2
}
