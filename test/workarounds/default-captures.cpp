// RUN: %{setup} && %{omp} -O2 -fopenmp-version=51 -I%S/../execution/Inputs %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

#include "mini-omp.h"

int main() {
  int copied = 5, sum = 0;
#pragma omp target map(copied, sum)
#pragma omp parallel default(firstprivate) shared(sum) num_threads(4)
  {
    ++copied;
#pragma omp atomic
    sum += copied;
  }
  printf("%d %d\n", copied, sum); // CHECK: 5 24

#pragma omp target map(copied, sum)
#pragma omp teams num_teams(1)
#pragma omp parallel default(private) reduction(+ : sum) num_threads(4)
  {
    copied = omp_get_thread_num();
    sum += copied;
  }
  printf("%d %d\n", copied, sum); // CHECK-NEXT: 5 30
}
