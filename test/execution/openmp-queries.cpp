// Shared functions that ask for their thread or team get the answers of the thread that calls them.

// RUN: %{prepare}
// RUN: export WAYS=sliced
// RUN: %{as-openmp} -O2 -g
// RUN: grep -E "compiled: function (describe|mine)" sliced.log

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
END_DEVICE

//--- kernels.cpp
#include "offload.h"

BEGIN_DEVICE
unsigned describe(unsigned scale);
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

int main() {
  RUN(inRegion);
  RUN(nested);
  RUN(inTeams);
}

//--- expected
// inRegion 152512
// nested 280768
// inTeams 798339
