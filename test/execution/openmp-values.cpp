// Programs in which OpenMPOpt, left to itself, misjudges the user's values or the runtime's
// nesting.

// RUN: %{prepare}
// RUN: export WAYS="whole sliced 1"
// RUN: %{as-openmp} -O2

//--- tables.cpp
#include "offload.h"
BEGIN_DEVICE
struct Pair {
  unsigned first, second;
};
static const unsigned primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
static const Pair pairs[] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}};
static unsigned ten() { return 10; }
static unsigned twenty() { return 20; }
static unsigned (*const sources[])() = {ten, ten, twenty, ten};
static const char *const names[] = {"a", "b", "c", "d"};

unsigned prime(unsigned i) { return primes[i]; }
unsigned second(unsigned i) { return pairs[i].second; }
unsigned source(unsigned i) { return sources[i](); }
unsigned initial(unsigned i) { return names[i][0]; }

unsigned descend(unsigned depth) {
  unsigned own[3];
#pragma omp parallel for
  for (unsigned i = 0; i < 3; ++i)
    own[i] = 100 * depth + i;
  return (depth ? descend(depth - 1) : 0) * 2 + own[2];
}
END_DEVICE

//--- kernels.cpp
#include "offload.h"
BEGIN_DEVICE
unsigned prime(unsigned), second(unsigned), source(unsigned), initial(unsigned), descend(unsigned);
END_DEVICE

KERNEL(numbers) { return prime(lane % 4 ? 5 : 2); }
KERNEL(structures) { return second(lane % 4 ? 3 : 1); }
KERNEL(functions) { return source(lane % 4 ? 2 : 1); }
KERNEL(pointers) { return initial(lane % 4 ? 3 : 1); }

KERNEL(eitherTask) {
  unsigned result = 0;
  if (opaque(lane) % 2) {
#pragma omp task shared(result)
    result = 1000;
  } else {
#pragma omp task shared(result)
    result = opaque(1);
  }
#pragma omp taskwait
  return result;
}

unsigned recursion() {
  unsigned result = 0, depth = opaque(3);
#pragma omp target map(result)
  result = descend(depth);
  return result;
}

unsigned nestedReduction() {
  unsigned rows[3];
#pragma omp target teams num_teams(1) thread_limit(3) map(from : rows)
#pragma omp parallel for
  for (unsigned row = 0; row < 3; ++row) {
    unsigned total = 0;
#pragma omp parallel for reduction(+ : total)
    for (unsigned i = 0; i < 6; ++i)
      total += i;
    rows[row] = total;
  }
  return rows[0] + rows[1] + rows[2];
}

unsigned fewThreads() {
  unsigned count = 0;
#pragma omp target teams num_teams(1) thread_limit(8) map(count)
  {
    // A call through a pointer keeps the kernel generic.
    count = opaque(prime)(0);
#pragma omp parallel for
    for (unsigned i = 0; i < 50; ++i)
      addAtomically(count, 1U);
  }
  return count;
}

int main() {
  RUN(numbers);
  RUN(structures);
  RUN(functions);
  RUN(pointers);
  RUN(eitherTask);
  RUN(recursion);
  RUN(nestedReduction);
  RUN(fewThreads);
}

//--- expected
// numbers 1408
// structures 896
// functions 2240
// pointers 12736
// eitherTask 64064
// recursion 1130
// nestedReduction 45
// fewThreads 52
