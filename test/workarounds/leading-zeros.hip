// RUN: %{setup} && %{run-linked}
// RUN: %{run-compiled}

#include "expect.h"

int main() {
  EXPECT(u8(7), u8(1), 0, __builtin_clzg(a, -1));
  EXPECT(u16(2), u16(12056), 0, __builtin_clzg(a, -1));
  EXPECT(u16(-1), u16(0), 0, __builtin_clzg(a, -1));
}
