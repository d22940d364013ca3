// RUN: %{setup} && %{omp} -O2 %{with-link} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

extern "C" int printf(const char *, ...);

int main() {
  unsigned char most = 7;
  short count = 100;
  int sum = 0;
#pragma omp target map(most, sum)
  sum = __atomic_fetch_max(&most, 8, __ATOMIC_RELAXED);
#pragma omp target parallel num_threads(4) map(most, count, sum)
  __atomic_fetch_add(&sum,
                     __atomic_fetch_max(&most, 9, __ATOMIC_RELAXED) +
                         __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED),
                     __ATOMIC_RELAXED);
  printf("%d %d %d\n", most, count, sum); // CHECK: 9 104 448
}
