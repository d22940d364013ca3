// RUN: %{setup} && %{omp} -O2 %{with-link} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

extern "C" int printf(const char *, ...);

int main() {
  unsigned char counts[2] = {};
#pragma omp target parallel for map(counts)
  for (int i = 0; i < 9; ++i) {
    unsigned char step = 3;
#pragma omp atomic
    counts[i % 2] = counts[i % 2] + step;
  }
  printf("%d %d\n", counts[0], counts[1]); // CHECK: 15 12

  // The lanes leave the inner loop in different rounds.
  int rounds[4] = {};
#pragma omp target parallel for map(rounds)
  for (int lane = 0; lane < 4; ++lane) {
    volatile int *own = &rounds[lane];
    bool isDone = false;
    while (!isDone) {
      int left = lane;
      do {
        int count = *own + 1;
        *own = count;
        isDone = count > lane;
      } while (--left >= 0);
      *own = *own + 100;
    }
  }
  printf("%d %d\n", rounds[0], rounds[3]); // CHECK-NEXT: 101 104
}
