// LLVM 19 compiles only sizes that become constants.
// DEFINE: %{build-it} = %{omp} -O2 %{with-link} %s -o program -DUNKNOWN=%if llvm-19 %{0%} %else %{1%}
// RUN: %{setup} && %{build-it} && %{run} ./program | FileCheck %s --match-full-lines

extern "C" int printf(const char *, ...);

#ifndef UNKNOWN
#define UNKNOWN 0
#endif

[[gnu::noinline]] static int pileUp(int seed, int count) {
  volatile int frame[3] = {1, 2, 3};
  int *last = nullptr, sum = 0;
  for (int round = 0; round < count; ++round) {
    int *cells = static_cast<int *>(__builtin_alloca(4 * sizeof(int)));
    for (int i = 0; i < 4; ++i)
      cells[i] = seed + i + round;
    sum += cells[count] + (last ? last[count - 1] : 0);
    last = cells;
  }
  return sum + frame[count];
}

int main(int one, char **) {
  int out[50];
#pragma omp target teams distribute parallel for map(from : out)
  for (int j = 0; j < 50; ++j) {
    volatile int frame[3] = {};
    for (int round = 0; round <= one; ++round) {
      int length = 10 + UNKNOWN * one * (j % 3);
      int row[length];
      row[0] = row[1] = 0;
      for (int i = 2; i < length; ++i)
        row[i] = i + j;
      frame[round] = pileUp(j, one + 1) * 100 + row[(j + one) % length] + row[one];
    }
    out[j] = frame[0] + frame[one];
  }
  printf("%d\n", out[7]); // CHECK: 6030
}
