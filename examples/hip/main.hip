// Evaluates a polynomial on the GPU, reverses the values through LDS, and checks them on the host.
#include "polynomial.h"

#include <cstdio>
#include <cstdlib>

constexpr int count = 256;

__global__ void evaluate(int *values) { values[threadIdx.x] = polynomial(threadIdx.x); }

__global__ void reverse(int *values) {
  __shared__ int tile[count];
  tile[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = tile[count - 1 - threadIdx.x];
}

static void check(hipError_t status) {
  if (status == hipSuccess)
    return;
  std::fprintf(stderr, "HIP: %s\n", hipGetErrorString(status));
  std::exit(1);
}

int main() {
  int *onDevice = nullptr, values[count];
  check(hipMalloc(&onDevice, sizeof values));
  evaluate<<<1, count>>>(onDevice);
  reverse<<<1, count>>>(onDevice);
  check(hipGetLastError());
  check(hipMemcpy(values, onDevice, sizeof values, hipMemcpyDeviceToHost));
  check(hipFree(onDevice));

  int right = 0;
  for (int x = 0; x < count; ++x)
    right += values[count - 1 - x] == 3 * x * x + 1;
  std::printf("%d of %d values: %s\n", right, count, right == count ? "correct" : "WRONG");
  return right == count ? 0 : 1;
}
