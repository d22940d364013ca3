// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 17999

extern "C" int printf(const char *, ...);

int main() {
  int result = 0;
#pragma omp target teams num_teams(1) map(result)
  {
    int many[18000];
#pragma omp parallel for
    for (int i = 17990; i < 18000; i++)
      many[i] = i;
    result = many[17999];
  }
  printf("%d\n", result);
}
