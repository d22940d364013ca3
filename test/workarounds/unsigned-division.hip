// RUN: %{setup} && %{run-linked}
// RUN: %{run-compiled} -O0

#include "expect.h"

int main() {
  EXPECT(613566756U, 0, u8(7), ~0U / b);
  EXPECT(65537U, i16(-1), u16(65535), u32(a) / b);
  EXPECT(20U, i8(-2), u8(78), u32(a) % b);
  EXPECT(613566756L, i16(-1), u8(7), i64(u32(a)) / b);
  using Pair = Vector<i32, 2>;
  using Words = Vector<u32, 2>;
  EXPECT(Words(613566756), Pair(-1), Pair(7 << 24), Words(a >> 24) / Words(b >> 24));
}
