// A slice would inline the recursion away, so the image is linked whole.

// RUN: %{setup} && %{omp} -O2 -Wl,--offlink-split=none %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 8128

extern "C" int printf(const char *, ...);

int main() {
  int sum = 0;
#pragma omp target parallel for map(sum)
  for (int row = 0; row < 64; row++) {
#pragma omp parallel for
    for (int i = 2 * row; i < 2 * row + 2; i++)
      __atomic_fetch_add(&sum, i, __ATOMIC_RELAXED);
  }
  printf("%d\n", sum);
}
