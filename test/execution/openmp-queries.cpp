// Shared functions that ask for their thread or team get the answers of the thread that calls them.

// RUN: %{prepare}
// RUN: export WAYS=sliced
// RUN: %{as-openmp} -O2 -g
// Three kernels call it, and only the generic one has a copy.
// RUN: offlink extract sliced -o images && llvm-nm images/* | grep -c _Z8describej | grep -x 2

//--- queries.cpp
#include "offload.h"

BEGIN_DEVICE
extern "C" int omp_get_team_num(), omp_get_num_teams(), omp_get_num_threads();

NOINLINE unsigned mine(unsigned depth) {
  return depth ? mine(depth - 1) ^ opaque(0U) : omp_get_thread_num();
}
NOINLINE unsigned describe(unsigned scale) {
  return scale * (mine(opaque(2U)) + omp_get_num_threads()) +
         1000 * (omp_get_team_num() + omp_get_num_teams());
}
NOINLINE unsigned traced(unsigned value, bool traces) {
  return 3 * value + (traces ? omp_get_thread_num() : 0);
}
NOINLINE unsigned twice(unsigned value, bool) { return 2 * value; }
NOINLINE unsigned jump(unsigned value, bool traces) {
  [[clang::musttail]] return twice(value + omp_get_thread_num(), traces);
}
END_DEVICE

//--- kernels.cpp
#include "offload.h"

BEGIN_DEVICE
unsigned describe(unsigned scale), traced(unsigned value, bool traces),
    jump(unsigned value, bool traces);
END_DEVICE

KERNEL(inRegion) { return describe(1); }

KERNEL(nested) {
  unsigned inner = 0;
#pragma omp parallel
  inner = describe(2);
  return inner + describe(1);
}

unsigned inTeams() {
  unsigned sum = 0;
#pragma omp target teams num_teams(3) map(sum)
  {
    addAtomically(sum, describe(1));
#pragma omp parallel num_threads(64)
    addAtomically(sum, describe(1));
  }
  return sum;
}

BEGIN_DEVICE
struct Early {
  unsigned value = traced(5, true) + omp_get_thread_num();
  Early() {
#pragma omp critical
    value += 1;
#pragma omp parallel for reduction(+ : value)
    for (unsigned i = 0; i < 5; ++i)
      value += i;
  }
} early;
END_DEVICE

KERNEL(constructed) { return early.value; }
KERNEL(tracing) { return traced(1, opaque(true)) + jump(1, false); }
KERNEL(jumping) { return jump(2, false); }

// It has no runtime to ask, and does not ask.
unsigned bare() {
  unsigned result = 5;
#pragma omp target teams ompx_bare num_teams(1) thread_limit(1) map(result)
  result = traced(result, opaque(false));
  return result;
}

int main() {
  RUN(constructed);
  RUN(tracing);
  RUN(jumping);
  RUN(bare);
  RUN(inRegion);
  RUN(nested);
  RUN(inTeams);
}

//--- expected
// constructed 3328
// tracing 25024
// jumping 16768
// bare 15
// inRegion 152512
// nested 280768
// inTeams 798339
