// Reductions hand the runtime callbacks, and those across teams share its counters and buffer. Also
// the variables and functions that the host runtime patches into the image.

// RUN: %{prepare}
// RUN: %{as-openmp} -O2 -fopenmp-version=52

//--- reductions.cpp
#include "offload.h"

struct Range {
  int low, high;
};
#pragma omp declare reduction(                                                                     \
        widen:Range : omp_out = {omp_in.low < omp_out.low ? omp_in.low : omp_out.low,              \
                                     omp_in.high > omp_out.high ? omp_in.high : omp_out.high})     \
    initializer(omp_priv = {1 << 30, -(1 << 30)})

void reduce() {
  double sum = 0;
  long largest = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) reduction(max : largest)
  for (long i = 0; i < 3000; ++i)
    sum += i * 0.5, largest = i * 7 % 1001 > largest ? i * 7 % 1001 : largest;
  printf("sum %.1f, largest %ld\n", sum, largest);

  Range range = {0, 0};
#pragma omp target teams distribute parallel for reduction(widen : range)
  for (int i = -500; i < 700; ++i)
    range = {i < range.low ? i : range.low, i > range.high ? i : range.high};
  printf("range %d %d\n", range.low, range.high);

  unsigned total = 0;
#pragma omp target teams distribute reduction(+ : total)
  for (unsigned row = 0; row < 20; ++row) {
    unsigned part = 0;
#pragma omp parallel for reduction(+ : part)
    for (unsigned column = 0; column < 100; ++column)
      part += row * column;
    total += part;
  }
  printf("two levels %u\n", total);
}

//--- patched.cpp
#include "offload.h"

unsigned linked[3] = {1, 20, 300};
#pragma omp declare target link(linked)

unsigned triple(unsigned x) { return 3 * x; }
#pragma omp declare target enter(triple) indirect

void reduce();

int main() {
  reduce();
  reduce();
  unsigned result = 0;
#pragma omp target map(linked, result)
  linked[0] += 4000;
#pragma omp target map(linked, result)
  result = triple(linked[0] + linked[1] + linked[2]);
  printf("linked %u\n", result);
}

//--- expected
// sum 2249250.0, largest 994
// range -500 699
// two levels 940500
// sum 2249250.0, largest 994
// range -500 699
// two levels 940500
// linked 12963
