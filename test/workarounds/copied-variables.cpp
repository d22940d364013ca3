// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s
// CHECK: 56

extern "C" int printf(const char *, ...);

int main(int count, char **) {
  int total = 0;
#pragma omp target parallel num_threads(8) reduction(+ : total)
  {
    int chosen = 0;
#pragma omp single copyprivate(chosen)
    chosen = 6 + count;
    total += chosen;
  }
  printf("%d\n", total);
}
