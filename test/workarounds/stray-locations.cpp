// RUN: %{setup} && %{omp} -O2 -g %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 4950

extern "C" int printf(const char *, ...);

int main() {
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) num_teams(2)
  for (int i = 0; i < 100; i++)
    sum += i;
  printf("%d\n", sum);
}
