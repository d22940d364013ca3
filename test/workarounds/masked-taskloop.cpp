// DEFINE: %{compile} = %{omp} -O2 -Wno-pass-failed %{with-config} %s
// RUN: %{setup} && %{compile} -o program && %{run} ./program | FileCheck %s --match-full-lines
// RUN: %if llvm-19 %{ not %{compile} -c -DON_DEVICE 2>&1 | FileCheck %s --check-prefix=REFUSED %}

extern "C" int printf(const char *, ...);

// It is no error in code that only the host runs.
void filtered(int *cells) {
#pragma omp parallel
  // REFUSED: masked-taskloop.cpp:[[@LINE+1]]:1: error: {{.*}}separate directives [masked-taskloop]
#pragma omp masked taskloop filter(1)
  for (int i = 0; i < 4; ++i)
    cells[i] = 0;
}

int main() {
  int cells[4] = {};
#pragma omp target map(cells)
  {
#pragma omp parallel masked taskloop
    for (int i = 0; i < 4; ++i)
      cells[i] += i;
#pragma omp parallel
#pragma omp masked taskloop simd filter(0)
    for (int i = 0; i < 4; ++i)
      cells[i] += 10;
#ifdef ON_DEVICE
    filtered(cells);
#endif
  }
  printf("%d %d\n", cells[0], cells[3]); // CHECK: 10 13
}
