// RUN: %{setup} && %{run-linked}
// RUN: %{run-compiled}

#include "expect.h"

int main() {
  u64 counting = 0x0807060504030201;
  EXPECT(1 * 6 + 5 * 2 + 7, counting, (Vector<u64, 2>{counting, 7}),
         i32(b.y) + u8(a) * u8(b.x >> 40) + u8(a >> 32) * u8(b.x >> 8));
}
