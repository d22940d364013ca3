// RUN: %{setup} && %{run-linked}
// RUN: %{run-compiled} -Os

#include "expect.h"

int main() {
  EXPECT(5592404U, 16777214U, 3U, (a & 0xffffff) / (b & 0xffffff));
  EXPECT(2U, 16777214U, 3U, (a & 0xffffff) % (b & 0xffffff));
  EXPECT(5592404UL, 16777214UL, 0, (a & 0xffffff) / 3);
  EXPECT(5592404L, 16777214L, u8(3), (a & 0xffffff) / b);
  using Pair = Vector<u32, 2>;
  EXPECT(Pair(5592404), Pair(16777214), Pair(3), (a & 0xffffff) / (b & 0xffffff));
}
