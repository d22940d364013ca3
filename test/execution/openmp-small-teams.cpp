// A team that is smaller than its work-group waits only for its own threads, in every kind of
// kernel.

// RUN: %{prepare}
// RUN: export WAYS=sliced
// RUN: %{as-openmp} -O2

//--- regions.h
#include "offload.h"
BEGIN_DEVICE
unsigned rotate(unsigned threads), addOnce(unsigned threads, bool inParallel);
unsigned sumDynamically(unsigned threads, bool inParallel), isActive(bool inParallel);
unsigned nestThenCount();
extern void (*unknown)();
END_DEVICE

//--- regions.cpp
#include "regions.h"
BEGIN_DEVICE
unsigned rotate(unsigned threads) {
  unsigned slots[lanes], sum = 0;
#pragma omp parallel num_threads(threads) reduction(+ : sum)
  for (unsigned round = 0; round < 3; ++round) {
    unsigned me = omp_get_thread_num(), team = omp_get_num_threads();
    slots[me] = round + 1;
#pragma omp barrier
    sum += slots[team - 1 - me];
#pragma omp barrier
  }
  return sum;
}

unsigned addOnce(unsigned threads, bool inParallel) {
  unsigned count = 0;
#pragma omp parallel num_threads(threads) if (inParallel)
#pragma omp single
  addAtomically(count, 1U);
  return count;
}

unsigned sumDynamically(unsigned threads, bool inParallel) {
  unsigned sum = 0;
#pragma omp parallel for schedule(dynamic) num_threads(threads) if (inParallel)
  for (unsigned i = 0; i < 100; ++i)
    addAtomically(sum, i);
  return sum;
}

unsigned isActive(bool inParallel) {
  unsigned active = 0;
#pragma omp parallel if (inParallel)
  if (omp_get_thread_num() == 0)
    active = omp_in_parallel();
  return active;
}

unsigned nestThenCount() {
  unsigned count = 0;
#pragma omp parallel for
  for (unsigned i = 0; i < 70; ++i)
    addAtomically(count, addOnce(2, true));
#pragma omp parallel for
  for (unsigned i = 0; i < 30; ++i)
    addAtomically(count, 1U);
  return count;
}

void (*unknown)() = [] {};
END_DEVICE

//--- kernels.cpp
#include "regions.h"

#define REGION(name, ...)                                                                          \
  unsigned name() {                                                                                \
    unsigned result = 0, few = opaque(4), many = opaque(100);                                      \
    bool no = opaque(false);                                                                       \
    PRAGMA(omp target teams num_teams(1) map(result))                                              \
    result = (__VA_ARGS__);                                                                        \
    return result;                                                                                 \
  }

REGION(partOfAWave, rotate(few))
REGION(partOfTwoWaves, rotate(many) + rotate(few))
REGION(single, addOnce(few, true) + addOnce(many, no) + addOnce(many, true))
REGION(dynamic, sumDynamically(many, true) + sumDynamically(few, no))
REGION(activity, 10 * isActive(!no) + isActive(no))
REGION(afterNesting, nestThenCount())
REGION(generic, unknown(), addOnce(few, true) + addOnce(many, true) + addOnce(many, no))
REGION(genericExact, unknown(), rotate(many) + rotate(few) + sumDynamically(few, true))
REGION(genericDynamic, unknown(), sumDynamically(many, true))

unsigned partialDynamic() {
  unsigned sum = 0;
#pragma omp target teams num_teams(1) thread_limit(256) map(sum)
  for (unsigned threads = 64; threads <= 256; threads *= 4)
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (unsigned i = 0; i < 300; ++i)
      addAtomically(sum, 1U);
  return sum;
}

int main() {
  RUN(partOfAWave);
  RUN(partOfTwoWaves);
  RUN(single);
  RUN(dynamic);
  RUN(activity);
  RUN(afterNesting);
  RUN(generic);
  RUN(genericExact);
  RUN(genericDynamic);
  RUN(partialDynamic);
}

//--- expected
// partOfAWave 24
// partOfTwoWaves 624
// single 3
// dynamic 9900
// activity 10
// afterNesting 100
// generic 3
// genericExact 5574
// genericDynamic 4950
// partialDynamic 600
