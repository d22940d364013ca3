// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 198

extern "C" int printf(const char *, ...);

int main() {
  int last = 0;
#pragma omp target teams distribute parallel for lastprivate(last) map(last) num_teams(2)
  for (int i = 0; i < 100; i++)
    last = 2 * i;
  printf("%d\n", last);
}
