// The heap reuses what many lanes and waves free, and a lone thread's globalized variables are
// apart.

// LLVM 20's tests borrow a libomptarget that lacks the pool of its own.
// UNSUPPORTED: llvm-20
// RUN: %{prepare}
// RUN: export WAYS="whole sliced" LIBOMPTARGET_HEAP_SIZE=4000000
// RUN: %{as-openmp} -O2

//--- main.cpp
#include "offload.h"
#include <stdlib.h>

KERNEL(reuse) {
  unsigned sum = 0;
  for (unsigned round = 0; round < 30; ++round) {
    unsigned words = 1 + (lane * 37 + round % 3) % 1000;
    auto *first = static_cast<volatile unsigned *>(opaque(malloc(4 * words)));
    auto *second = static_cast<volatile unsigned *>(opaque(malloc(4 * words)));
    first[0] = first[words - 1] = lane;
    second[0] = second[words - 1] = 1000;
    BARRIER();
    sum += first[0] == lane && first[words - 1] == lane && second[0] == 1000;
    free(const_cast<unsigned *>(first));
    free(const_cast<unsigned *>(second));
  }
  return sum;
}

KERNEL(exhausted) { return opaque(malloc(5000000)) == nullptr; }

KERNEL(nearlyAll) {
  void *most = lane == 0 ? opaque(malloc(1100000)) : nullptr;
  free(most);
  return most != nullptr;
}

BEGIN_DEVICE
unsigned fibonacci(unsigned n) {
  if (n < 2)
    return n;
  unsigned last = 0, before = 0;
#pragma omp task untied shared(last)
  last = fibonacci(n - 1);
#pragma omp task untied shared(before)
  before = fibonacci(n - 2);
#pragma omp taskwait
  return last + before;
}

unsigned *published;
NOINLINE void publish(unsigned *words, unsigned value) {
  words[0] = value;
  __atomic_store_n(&published, words, __ATOMIC_SEQ_CST);
}
unsigned twoArrays() {
  unsigned first[64], second[64];
  publish(first, 1);
  publish(second, 20);
  return first[0] + second[0];
}
END_DEVICE

unsigned alone() {
  unsigned result = 0;
#pragma omp target parallel num_threads(1) map(result)
  result = twoArrays();
  return result;
}

unsigned untied() {
  unsigned result = 0;
#pragma omp target map(result)
  result = fibonacci(5);
  return result;
}

int main() {
  RUN(untied);
  RUN(nearlyAll);
  RUN(reuse);
  RUN(exhausted);
  RUN(alone);
}

//--- expected
// untied 5
// nearlyAll 1
// reuse 3840
// exhausted 128
// alone 21
