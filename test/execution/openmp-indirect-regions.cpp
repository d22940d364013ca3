// A function that is called through a pointer may start a parallel region, outermost or nested, and
// a kernel may ask for more threads than it can have.

// RUN: %{prepare}
// RUN: export WAYS="whole sliced"
// RUN: %{as-openmp} -O2 --config=%{build}/share/offlink/compile.cfg

//--- main.cpp
#include "offload.h"
BEGIN_DEVICE
unsigned sumTo(unsigned count) {
  unsigned sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (unsigned i = 0; i < count; ++i)
    sum += i;
  return sum;
}
unsigned same(unsigned count) { return count; }
unsigned (*table[])(unsigned) = {sumTo, same};
static void addInParallel(unsigned *values) {
#pragma omp parallel for
  for (unsigned i = 0; i < 100; ++i)
    values[i] += 1;
}
static void addInSequence(unsigned *values) { values[99] += 2; }
END_DEVICE

unsigned outermost() {
  unsigned result = 0, first = opaque(0);
#pragma omp target teams num_teams(1) map(result)
  result = table[first](100);
  return result;
}
KERNEL(nested) { return table[lane % 2](5); }

unsigned eitherCallee() {
  unsigned values[100] = {};
  bool inParallel = opaque(true);
#pragma omp target teams num_teams(1) map(values)
  (inParallel ? addInParallel : addInSequence)(values);
  return values[99];
}

unsigned beyondAnyWorkGroup() {
  unsigned count = 0;
#pragma omp target teams distribute parallel for thread_limit(2048) map(count)
  for (unsigned i = 0; i < 3000; ++i)
    addAtomically(count, 1U);
  return count;
}

int main() {
  RUN(outermost);
  RUN(nested);
  RUN(eitherCallee);
  RUN(beyondAnyWorkGroup);
}

//--- expected
// outermost 4950
// nested 960
// eitherCallee 1
// beyondAnyWorkGroup 3000
