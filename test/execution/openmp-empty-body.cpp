// At -O1 a body that only assigns is folded into the phis of a loop that is not rotated.

// RUN: %{setup} && %{omp} -O1 %{offlink} %s -o program
// RUN: timeout 60 %{offlink-run} ./program | FileCheck %s --match-full-lines
// CHECK: 9

extern "C" int printf(const char *, ...);

int main() {
  int last = 0;
#pragma omp target parallel for lastprivate(last) map(last) num_threads(4)
  for (int i = 0; i < 10; i++)
    last = i;
  printf("%d\n", last);
}
