// RUN: %{setup} && %{omp} -O2 -Wno-pass-failed %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

extern "C" int printf(const char *, ...);

int main() {
  int result = 0, pair[2] = {1, 2};
  // The second task cannot start before the first has finished, which takes a while.
#pragma omp target nowait map(result) depend(out : result)
  for (volatile int i = 0; i < 1000; i = i + 1)
    result = 1;
#pragma omp target nowait firstprivate(pair) map(result) depend(inout : result)
  result += pair[1];
  pair[1] = 99;
#pragma omp taskwait
  printf("%d\n", result); // CHECK: 3
}
