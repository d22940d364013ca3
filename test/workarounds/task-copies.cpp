// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 42

extern "C" int printf(const char *, ...);

int main(int one, char **) {
  int result = 0;
#pragma omp target map(result)
  {
    int copied = 41 * one;
#pragma omp task firstprivate(copied) shared(result)
    result = ++copied;
#pragma omp taskwait
  }
  printf("%d\n", result);
}
