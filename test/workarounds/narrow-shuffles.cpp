// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s
// CHECK: 34 33 33

extern "C" int printf(const char *, ...);

int main() {
  char counts[3] = {};
#pragma omp target parallel for reduction(+ : counts) map(counts)
  for (int i = 0; i < 100; i++)
    counts[i % 3]++;
  printf("%d %d %d\n", counts[0], counts[1], counts[2]);
}
