// RUN: %{setup} && %{run-linked}
// RUN: %{run-compiled} -O1

#include "expect.h"

int main() { EXPECT(~1UL, 4UL, 0, a | ~u64(a != 0)); }
