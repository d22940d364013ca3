// A local variable whose address is taken, but that no other thread can use, needs no heap.

// RUN: %{prepare}
// RUN: export WAYS="sliced"
// RUN: %{as-openmp} -O2 --config=%{build}/share/offlink/compile.cfg
// RUN: %{omp} %{offlink} -O2 *.cpp.o -o remarks -Rpass-missed=openmp-opt 2>&1 | not grep OMP112

// Where OpenMPOpt runs out of iterations, the slice does without it.
// RUN: %{as-openmp} -O2 --config=%{build}/share/offlink/compile.cfg \
// RUN:   -Wl,-mllvm,-openmp-opt-max-iterations=2

//--- helpers.cpp
#include "offload.h"
BEGIN_DEVICE
NOINLINE void skip(unsigned *&place, unsigned count) { place += count; }
END_DEVICE

//--- main.cpp
#include "offload.h"
BEGIN_DEVICE
void skip(unsigned *&place, unsigned count);
static unsigned throughLocal(unsigned x) {
  unsigned values[64], *place = values;
  values[x % 64] = x;
  skip(place, x % 64);
  return *place;
}
struct Constructed {
  unsigned value = throughLocal(7);
} constructed;
END_DEVICE

KERNEL(besideBarrier) {
  unsigned value = throughLocal(lane);
  BARRIER();
  return value + constructed.value;
}

unsigned generic() {
  unsigned sum = 0;
#pragma omp target teams num_teams(1) map(sum)
  {
    sum += throughLocal(5);
#pragma omp parallel for
    for (unsigned i = 0; i < 70; ++i)
      addAtomically(sum, 1U);
  }
  return sum;
}

int main() {
  RUN(besideBarrier);
  RUN(generic);
}

//--- expected
// besideBarrier 9024
// generic 75
