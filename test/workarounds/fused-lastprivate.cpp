// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

extern "C" int printf(const char *, ...);

int main() {
  int sum = 0, last = 0, counter = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) lastprivate(last) map(last)
  for (int i = 0; i < 600; ++i) {
    last = i;
    sum += i;
  }
#pragma omp target map(sum, counter)
#pragma omp teams distribute parallel for simd reduction(+ : sum)
  for (counter = 0; counter < 100; ++counter)
    ++sum;
  printf("%d %d %d\n", sum, last, counter); // CHECK: 179800 599 100
}
