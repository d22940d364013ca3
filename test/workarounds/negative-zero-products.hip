// RUN: %{setup} && %{run-linked}
// RUN: %{run-compiled} -O0

#include "expect.h"

int main() {
  EXPECT(_Float16(-0.0), 0.5F, -0.0F, _Float16(a * b));
  EXPECT(_Float16(0), 0.5F, 0.0F, _Float16(a * b));
  EXPECT(_Float16(0), 0.5F, -0.0F, _Float16(__builtin_fmaf(a, b, 0)));
}
