// RUN: %{setup} && %{run-linked}
// RUN: %{run-compiled}

#include "expect.h"

__host__ __device__ float fraction(float x) {
  return __builtin_fminf(x - __builtin_floorf(x), 0x1.fffffep-1F);
}

int main() {
  EXPECT(0x1.fffffep-1F, __builtin_inff(), 0, __builtin_isnan(a) ? a : fraction(a));
  EXPECT(0.25F, 3.25F, 0, __builtin_isnan(a) ? a : fraction(a));
}
