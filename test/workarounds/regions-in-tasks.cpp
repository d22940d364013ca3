// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 8 4

extern "C" int printf(const char *, ...);

int main() {
  int inTasks = 0, after = 0;
#pragma omp target map(inTasks, after)
  {
#pragma omp taskloop shared(inTasks)
    for (int i = 0; i < 2; i++) {
#pragma omp parallel num_threads(4)
      __atomic_fetch_add(&inTasks, 1, __ATOMIC_RELAXED);
    }
#pragma omp parallel num_threads(4)
    __atomic_fetch_add(&after, 100, __ATOMIC_RELAXED);
  }
  printf("%d %d\n", inTasks, after / 100);
}
