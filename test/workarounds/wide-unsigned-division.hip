// RUN: %{setup} && %{run-linked}
// RUN: %{run-compiled} -O1

#include "expect.h"

int main() {
  EXPECT(1844674407370955161UL, u8(5), 0, (~0UL - a) / 10);
  EXPECT(2635249153387078802UL, -1, 7, u64(a) / u64(b));
  EXPECT(196UL, i8(-60), u8(255), u64(a) % b + 0UL);
}
