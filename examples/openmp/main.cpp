// Runs the two kernels of kernels.cpp on the GPU, and checks their results on the host.
#include "kernels.h"

#include <cstdio>
#include <vector>

/// Without a GPU, OpenMP would quietly run the kernels on the host.
static bool runsOnDevice() {
  int original = 0;
#pragma omp target map(to : original)
  original = 1;
  return original == 0;
}

int main() {
  constexpr int count = 1000;
  std::vector<float> x(count), y(count, 1);
  for (int i = 0; i < count; ++i)
    x[i] = static_cast<float>(i);

  saxpy(2, x.data(), y.data(), count);
  // The first n odd numbers add up to n squared.
  double total = sum(y.data(), count);

  bool isRight = total == count * count;
  std::printf("sum = %.0f on the %s: %s\n", total, runsOnDevice() ? "device" : "host",
              isRight ? "correct" : "WRONG");
  return isRight ? 0 : 1;
}
