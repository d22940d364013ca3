// RUN: %{setup} && %{run-linked}
// RUN: %{run-compiled}

#include "expect.h"

int main() {
  EXPECT(0xffff8765U, i32(0x87654321), 0x1234U, a >> 16 | b << 16);
  EXPECT(0xffffff87U, i32(0x87654321), 0x1234U, a >> 24 | b << 8);
  EXPECT(0x12ff5678U, i32(0x87654321), 0x12345678U, (a >> 16 & 0xff0000) | (b & 0xff00ffff));
}
