// LLVM's runtime assumes that no work-group is so large. offlink's does not.
// REQUIRES: stock-openmp

// RUN: %{setup} && %{omp} -O2 -Wl,--offlink-openmp-runtime=toolchain %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 3000

extern "C" int printf(const char *, ...);

int main() {
  int count = 0;
#pragma omp target teams distribute parallel for thread_limit(2048) map(count)
  for (int i = 0; i < 3000; i++)
    __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
  printf("%d\n", count);
}
