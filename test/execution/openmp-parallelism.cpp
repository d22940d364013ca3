// Kernels of every execution mode share parallel regions that live in another file. Slicing decides
// each kernel's mode by itself, and the host has to launch it in that mode.

// RUN: %{prepare}
// RUN: %{as-openmp} -O2

//--- regions.h
#include "offload.h"
BEGIN_DEVICE
unsigned sumInParallel(unsigned count), nested(unsigned count);
extern void (*spawn)(unsigned *);
extern unsigned sequentialSteps;
END_DEVICE

//--- regions.cpp
#include "regions.h"
BEGIN_DEVICE
unsigned sequentialSteps;

NOINLINE unsigned sumInParallel(unsigned count) {
  unsigned sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (unsigned i = 0; i < count; ++i)
    sum += i;
  return sum;
}

unsigned nested(unsigned count) {
  unsigned sum = 0;
#pragma omp parallel for
  for (unsigned i = 0; i < count; ++i)
    addAtomically(sum, sumInParallel(i) + omp_get_level());
  return sum;
}

static void countThreads(unsigned *count) {
#pragma omp parallel for
  for (unsigned i = 0; i < 70; ++i)
    addAtomically(*count, 1u);
}
void (*spawn)(unsigned *) = countThreads;
END_DEVICE

//--- kernels.cpp
#include "regions.h"

int main() {
  unsigned result = 0;
  auto report = [&](const char *name) { printf("%s %u\n", name, result), result = 0; };

#pragma omp target map(result)
  result = sumInParallel(100);
  report("generic");

  // The sequential part has to run once for each team, not once for each thread.
#pragma omp target teams num_teams(3) map(result)
  {
    addAtomically(sequentialSteps, 1u);
    addAtomically(result, sumInParallel(10));
  }
  report("teams");
#pragma omp target map(result)
  result = sequentialSteps;
  report("steps");

#pragma omp target map(result)
  result = nested(10);
  report("nested");

#pragma omp target teams distribute parallel for map(result)
  for (unsigned i = 0; i < 10; ++i)
    addAtomically(result, sumInParallel(i));
  report("nested in SPMD");

#pragma omp target map(result)
  spawn(&result);
  report("region behind a pointer");

#pragma omp target parallel num_threads(96) map(result)
  {
#pragma omp single
    result += 1000;
#pragma omp for schedule(dynamic, 3)
    for (unsigned i = 0; i < 50; ++i)
      addAtomically(result, 1u);
#pragma omp critical
    result += 10000;
  }
  report("worksharing");

  // Each of these gives threads a state of their own, which a slice otherwise goes without.
#pragma omp target parallel if (parallel : result != 0) map(result)
  addAtomically(result, 10u + omp_get_level());
  report("serialized");

#pragma omp target parallel num_threads(4) map(result)
  {
#pragma omp task
    {
      omp_set_num_threads(omp_get_thread_num() + 5);
      addAtomically(result, 100u * omp_get_max_threads());
    }
#pragma omp taskwait
  }
  report("tasks");
}

//--- expected
// generic 4950
// teams 135
// steps 3
// nested 130
// nested in SPMD 120
// region behind a pointer 70
// worksharing 961050
// serialized 11
// tasks 2600
