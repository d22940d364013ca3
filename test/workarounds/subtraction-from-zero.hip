// RUN: %{setup} && %{run-linked}
// RUN: %{run-compiled}

#include "expect.h"

int main() {
  EXPECT(0.0F, 0.0F, 0.0F, 0.0F - a - b);
  EXPECT(0.0, 0.0, 3.0, (0.0 - a) * b);
  EXPECT(-6.0, 2.0, 3.0, (0.0 - a) * b);
}
