// offlink's runtime does not have this fault.
// REQUIRES: stock-openmp

// RUN: %{setup} && %{omp} -O2 -Wl,--offlink-openmp-runtime=toolchain %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 130

extern "C" int printf(const char *, ...);

int main(int one, char **) {
  int last = 0, count = 131 * one;
#pragma omp target teams distribute parallel for lastprivate(last) map(last) num_teams(2)          \
    thread_limit(64) schedule(static, 50)
  for (int i = 0; i < count; i++)
    last = i;
  printf("%d\n", last);
}
