// The low limit stands in for a large program.

// RUN: %{setup} && %{omp} -O2 -Wl,-mllvm,-openmp-opt-max-iterations=2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 75

extern "C" int printf(const char *, ...);

int main() {
  int sum = 0;
#pragma omp target teams num_teams(1) map(sum)
  {
    __atomic_fetch_add(&sum, 5, __ATOMIC_RELAXED);
#pragma omp parallel for
    for (int i = 0; i < 70; i++)
      __atomic_fetch_add(&sum, 1, __ATOMIC_RELAXED);
  }
  printf("%d\n", sum);
}
