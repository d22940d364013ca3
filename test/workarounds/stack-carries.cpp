// RUN: %{setup} && %{omp} -O1 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

extern "C" int printf(const char *, ...);

int main() {
  int bins[12] = {};
#pragma omp target teams distribute parallel for reduction(+ : bins[1 : 4]) num_teams(3)
  for (int i = 0; i < 20; i++)
    bins[1 + i % 4]++;
  printf("%d %d %d\n", bins[0], bins[1], bins[4]); // CHECK: 0 5 5
}
