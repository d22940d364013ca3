// RUN: %{setup} && for level in 0 2; do \
// RUN:   %{omp} -O$level -w %{with-config} %s -o program && \
// RUN:   %{run} ./program | FileCheck %s --match-full-lines || exit; done

extern "C" int printf(const char *, ...);

int main(int count, char **) {
  long down = 100, far = 0, sum = 0;
  int narrow = 100, cells[4] = {}, step = -count;
#pragma omp target map(down, far, sum, narrow, cells)
  {
#pragma omp parallel for linear(down, narrow : -2) reduction(+ : sum)
    for (unsigned i = 0; i < 3; ++i) {
      sum += down;
      down -= 2, narrow -= 2;
    }
    int *cell = cells + 3;
#pragma omp simd linear(cell : step)
    for (unsigned i = 0; i < 3; ++i) {
      *cell = static_cast<int>(i) + 1;
      cell += step;
    }
    *cell = 4;
#pragma omp parallel for linear(far : 2000000000)
    for (int i = 0; i < 3; ++i)
      far += 2000000000;
  }
  // CHECK: 94 94 294 6000000000 4 3 2 1
  printf("%ld %d %ld %ld %d %d %d %d\n", down, narrow, sum, far, cells[0], cells[1], cells[2],
         cells[3]);
}
