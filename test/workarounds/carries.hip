// RUN: %{setup} && %{run-linked}
// RUN: %{run-compiled}

#include "expect.h"

using Words = Vector<u32, 2>;

/// With the words below, the upper one wraps to 1.
__host__ __device__ u64 wrapped(Words words, u32 lower) {
  return u64(words.x + words.y) << 32 | lower;
}

__host__ __device__ u32 secondCarry(Words upper, Words lower) {
  u32 sum = 0, carry = __builtin_add_overflow(lower.x, lower.y, &sum);
  return __builtin_add_overflow(upper.x + upper.y, carry, &sum) * 100 + sum;
}

int main() {
  constexpr Words wrap = {~0U, 2};
  EXPECT(2U, wrap, wrap, secondCarry(a, b));
  EXPECT(0x10000001dUL, wrap, 5U, __builtin_elementwise_add_sat(wrapped(a, b), 24UL));
  EXPECT(0x10000000aUL, wrap, 5U, wrapped(a, b) + b < wrapped(a, b) ? 0 : wrapped(a, b) + b);
  EXPECT(0xffffffff00000001UL, (Words{1, 2}), 25U,
         __builtin_elementwise_sub_sat(u64(a.x - a.y) << 32 | b, 24UL));
}
