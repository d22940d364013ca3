// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 1

extern "C" int printf(const char *, ...);

[[gnu::noinline]] static void increment(int *counter) {
  __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

int main() {
  int counter = 0, copies[8];
#pragma omp target teams num_teams(1) map(counter, copies)
  {
    increment(&counter);
#pragma omp parallel for
    for (int i = 0; i < 8; i++)
      copies[i] = counter;
  }
  printf("%d\n", copies[7]);
}
