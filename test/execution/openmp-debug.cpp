// With -g, threads see each other's stores to a shared variable, and a generic kernel's parameters
// are globalized only once the runtime has started.

// The host takes a wave for 32 threads there, so generic kernels get too few.
// UNSUPPORTED: rdna-wave64
// RUN: %{prepare}
// RUN: export WAYS=sliced RUN_FLAGS=--sanitize
// RUN: %{as-openmp} --config=%{build}/share/offlink/compile.cfg -O2 -g
// RUN: %{as-openmp} -O0 -g

//--- main.cpp
#include "offload.h"

unsigned counted() {
  unsigned result = 0;
#pragma omp target teams num_teams(1) thread_limit(100) map(result)
  {
    unsigned count = 0;
#pragma omp parallel num_threads(70)
    {
#pragma omp critical
      ++count;
    }
    result = count;
  }
  return result;
}

unsigned filled() {
  unsigned cells[8] = {};
#pragma omp target map(cells)
  {
    cells[0] = 1;
#pragma omp parallel for
    for (unsigned i = 1; i < 8; ++i)
      cells[i] = i;
  }
  return cells[0] + cells[7];
}

int main() {
  RUN(counted);
  RUN(filled);
}

//--- expected
// counted 70
// filled 8
