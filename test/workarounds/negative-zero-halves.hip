// RUN: %{setup} && %{run-linked}
// RUN: %{run-compiled} -O0

#include "expect.h"

using Halves = Vector<_Float16, 2>;

int main() {
  EXPECT((Halves{3, -0.0}), _Float16(3), 0, Halves{a, -0.0});
  EXPECT((Halves{-0.0, 3}), Halves(3), 0, __builtin_shufflevector(a, Halves(-0.0), 2, 1));
}
