// RUN: %{setup} && %{omp} -O2 -Wno-pass-failed -I%S/../execution/Inputs %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

#include "mini-omp.h"

struct Span {
  int low = 1000, high = -1000;
};
#pragma omp declare reduction(                                                                     \
        cover:Span : omp_out = Span{omp_in.low < omp_out.low ? omp_in.low : omp_out.low,           \
                                        omp_in.high > omp_out.high ? omp_in.high : omp_out.high})

template <class Number> void sumBefore(Number *sums, int count, Number &total, int scale) {
#pragma omp parallel
#pragma omp for simd reduction(inscan, + : total) firstprivate(scale)
  for (int i = 0; i < count; ++i) {
    sums[i] = total;
#pragma omp scan exclusive(total)
    total += i * scale;
  }
}

struct Tally {
  int total = 0, steps[8] = {};
  void run() {
#pragma omp target map(this[ : 1])
#pragma omp parallel for reduction(inscan, + : total)
    for (int i = 0; i < 8; ++i) {
      total += i;
#pragma omp scan inclusive(total)
      steps[i] = total;
    }
  }
};

int main(int count, char **) {
  count *= 100;
  int sums[100], total = 5, last = 0;
#pragma omp target map(sums, total, last)
#pragma omp parallel for reduction(inscan, + : total) lastprivate(last) num_threads(count)
  for (int i = count - 1; i >= 0; --i) {
    total = i;
#pragma omp scan inclusive(total)
    last = sums[i] = total;
  }
  printf("%d %d %d %d\n", sums[98], sums[0], total, last); // CHECK: 202 4955 4955 4955

  total = 0;
#pragma omp target map(sums, total)
  sumBefore(sums, count, total, 2);
  printf("%d %d %d\n", sums[0], sums[10], total); // CHECK-NEXT: 0 90 9900

#pragma omp target teams distribute map(sums)
  for (int row = 0; row < 10; ++row) {
    Span span;
#pragma omp parallel for reduction(inscan, cover : span)
    for (int i = 0; i < 10; ++i) {
      sums[row * 10 + i] = span.high - span.low;
#pragma omp scan exclusive(span)
      span = {-i, i * row};
    }
  }
  printf("%d %d\n", sums[15], sums[99]); // CHECK-NEXT: 8 80

  Tally tally;
  tally.run();
  printf("%d %d\n", tally.steps[3], tally.total); // CHECK-NEXT: 6 28
}
