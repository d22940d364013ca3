// RUN: %{setup} && %{run-linked} -O0
// RUN: %{run-compiled} -O0

#include "expect.h"

template <class T> __host__ __device__ T productOrZero(T a, T b) {
  T product;
  return __builtin_mul_overflow(a, b, &product) ? 0 : product;
}

int main() {
  EXPECT(u16(0), u16(300), u16(300), productOrZero(a, b));
  EXPECT(u16(40000), u16(200), u16(200), productOrZero(a, b));
  EXPECT(i16(0), i16(300), i16(300), productOrZero(a, b));
  EXPECT(i16(-30000), i16(-100), i16(300), productOrZero(a, b));
}
