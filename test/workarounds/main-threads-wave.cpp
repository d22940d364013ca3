// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 128

extern "C" int printf(const char *, ...);

static void stayGeneric() { asm volatile(""); }

int main() {
  int threads = 0;
#pragma omp target teams num_teams(1) thread_limit(128) map(threads)
  {
    stayGeneric();
#pragma omp parallel
    __atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED);
  }
  printf("%d\n", threads);
}
