// RUN: %{setup} && %{run-linked}
// RUN: %{run-compiled} -O0
// RUN: %{run-compiled} -O1 -g

#include "expect.h"

int main() {
  EXPECT(128, i8(-128), i8(-1), a / b);
  EXPECT(32768, i16(-32768), i16(-1), a / b);
  EXPECT(256L, 0, i8(-1), -256L / b);
  EXPECT(0, i16(-32768), i16(-1), a % b);
  EXPECT(2147483648L, -2147483647 - 1, -1, i64(a) / b);
  EXPECT(8, -2147483647 - 1, -1, (a >> 28) / (b >> 28));
  using Pair = Vector<i32, 2>;
  EXPECT(Pair(128), Pair(1 << 31), Pair(-1), (a >> 24) / (b >> 24));
}
