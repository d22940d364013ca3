// RUN: %{setup} && %{omp} -O2 -Wno-pass-failed %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

extern "C" int printf(const char *, ...);

int main() {
  int result = 0;
#pragma omp target map(result)
#pragma omp task untied shared(result)
  {
    int local = 2;
#pragma omp task shared(local)
    local *= 2;
#pragma omp taskwait
    result = local;
  }
  printf("%d\n", result); // CHECK: 4
}
