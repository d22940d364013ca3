// RUN: %{setup} && %{run-linked}
// RUN: %{run-compiled}

#include "expect.h"

int main() {
  EXPECT(115UL, 0x01000003U, 0x02000005U, u64(a & 0xffffff) * (b & 0xffffff) + 100);
  EXPECT(125UL, 0x01000003UL, 5UL, (a & 0xffffff) * 40 + b);
  EXPECT(7685UL, 0x01010003U, 5UL, u64((a & 0xffff) << 8) * 10 + b);
}
