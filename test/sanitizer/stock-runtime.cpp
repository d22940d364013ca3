// LLVM 19's OpenMP runtime publishes a team's state through a barrier without a fence.
// REQUIRES: llvm-19

// RUN: %{setup} && %{omp} -O2 %s -o program && not %{sanitize} 2>&1 | FileCheck %s
// CHECK: race in LDS: read of 4 bytes
// CHECK: the earlier one was not complete at the barrier
int main(int count, char **) {
  static int squares[65536];
#pragma omp target teams distribute parallel for if (parallel : count > 0) map(from : squares)
  for (int i = 0; i < 65536; ++i)
    squares[i] = i;
}
