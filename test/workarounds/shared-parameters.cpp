// RUN: %{setup} && %{omp} -O2 -g %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 70

extern "C" int printf(const char *, ...);

int main() {
  int count = 0;
#pragma omp target parallel num_threads(70) map(count)
  {
#pragma omp critical
    ++count;
  }
  printf("%d\n", count);
}
