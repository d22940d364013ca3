// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 6
// RUN: %{kernels} program | FileCheck %s --check-prefix=SIZE
// SIZE: lds=12{{ }}

extern "C" int printf(const char *, ...);

int main(int one, char **) {
  int sum = 0;
#pragma omp target teams num_teams(1) map(sum)
  {
    int a = 0, b = 0, c = 0;
#pragma omp parallel sections
    {
      a = one;
#pragma omp section
      b = 2 * one;
#pragma omp section
      c = 3 * one;
    }
    sum = a + b + c;
  }
  printf("%d\n", sum);
}
