// RUN: %{setup} && %{omp} -O2 -Wno-pass-failed %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

extern "C" int printf(const char *, ...);

int main() {
  bool all[2] = {true, true}, any[3] = {};
#pragma omp target parallel for reduction(&& : all) reduction(|| : any[1 : 2])
  for (int i = 0; i < 4; ++i) {
    all[i % 2] = all[i % 2] && i < 3;
    any[2] = any[2] || i == 2;
  }
  printf("%d %d %d %d\n", all[0], all[1], any[1], any[2]); // CHECK: 1 0 0 1
}
