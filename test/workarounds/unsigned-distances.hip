// RUN: %{setup} && %{run-linked}
// RUN: %{run-compiled}

#include "expect.h"

using Pair = Vector<u64, 2>;

__host__ __device__ Pair distance(Pair a, Pair b) {
  return __builtin_elementwise_max(a, b) - __builtin_elementwise_min(a, b);
}

int main() { EXPECT((Pair{~0UL - 5, 2}), Pair(5), 0, distance(a, Pair{~0UL, 7})); }
