// Reductions of arrays and structures of one or two bytes, and of objects that own memory.

// RUN: %{prepare}
// RUN: export WAYS="sliced general"
// RUN: %{as-openmp} -O2 --config=%{build}/share/offlink/compile.cfg
// RUN: %{as-openmp} -O0

//--- main.cpp
#include "offload.h"
#include <stdlib.h>

unsigned narrow() {
  unsigned char bytes[3] = {};
  short half[1] = {};
#pragma omp target teams distribute parallel for reduction(+ : bytes, half) num_teams(2)
  for (int i = 0; i < 300; ++i)
    bytes[i % 3] += i % 3, ++half[0];
  return half[0] * 1000 + bytes[0] + bytes[1] + bytes[2];
}

struct Owner {
  unsigned *count = static_cast<unsigned *>(malloc(sizeof(unsigned)));
  Owner() { *count = 0; }
  Owner(const Owner &) = delete;
  ~Owner() { free(count); }
};
#pragma omp declare reduction(add:Owner : *omp_out.count += *omp_in.count)

unsigned owners() {
  const int teamSizes[] = {32, 200, 37, 128};
  unsigned right = 0;
#pragma omp target map(right)
  for (int threads : teamSizes) {
    Owner total;
#pragma omp parallel for reduction(add : total) num_threads(threads)
    for (int i = 0; i < 500; ++i)
      *total.count += i;
    right += *total.count == 124750;
  }
  return right;
}

int main() {
  RUN(narrow);
  RUN(owners);
}

//--- expected
// narrow 300300
// owners 4
