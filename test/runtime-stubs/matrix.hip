// Matrix instructions multiply matrices that are laid out as AMD describes.

// RUN: %{setup} && %{hip} -O2 %s -lamdhip64 -o test && offlink run ./test | FileCheck %s
// CHECK: wrong: 0 0 0 0 0 0

#include "mini-hip.h"

template <class T, int N> using Vector = T __attribute__((ext_vector_type(N)));

__device__ int a(int block, int row, int k) { return (3 * row + 5 * k + block) % 11 - 5; }
__device__ int b(int block, int k, int column) { return (7 * k + column + 2 * block) % 13 - 6; }

__device__ int product(int block, int row, int column, int depth) {
  int sum = 1;
  for (int k = 0; k < depth; ++k)
    sum += a(block, row, k) * b(block, k, column);
  return sum;
}

__global__ void multiply(int *wrong) {
  int lane = threadIdx.x, x16 = lane % 16, y16 = lane / 16, x32 = lane % 32, y32 = lane / 32;
  Vector<_Float16, 4> halvesA, halvesB;
  Vector<signed char, 4> bytesA, bytesB;
  for (int i = 0; i < 4; ++i) {
    halvesA[i] = a(0, x32, 4 * y32 + i), halvesB[i] = b(0, 4 * y32 + i, x32);
    bytesA[i] = a(0, x16, 4 * y16 + i), bytesB[i] = b(0, 4 * y16 + i, x16);
  }
  auto singles = __builtin_amdgcn_mfma_f32_16x16x4f32(a(0, x16, y16), b(0, y16, x16),
                                                      Vector<float, 4>(1), 0, 0, 0);
  auto doubles = __builtin_amdgcn_mfma_f64_16x16x4f64(a(0, x16, y16), b(0, y16, x16),
                                                      Vector<double, 4>(1), 0, 0, 0);
  auto bytes = __builtin_amdgcn_mfma_i32_16x16x16i8(
      __builtin_bit_cast(int, bytesA), __builtin_bit_cast(int, bytesB), Vector<int, 4>(1), 0, 0, 0);
  auto tiny = __builtin_amdgcn_mfma_f32_4x4x1f32(a(lane / 4, lane % 4, 0), b(lane / 4, 0, lane % 4),
                                                 Vector<float, 4>(1), 0, 0, 0);
  auto halves =
      __builtin_amdgcn_mfma_f32_32x32x8f16(halvesA, halvesB, Vector<float, 16>(1), 0, 0, 0);
  auto blocks = __builtin_amdgcn_mfma_f32_16x16x1f32(a(y16, x16, 0), b(y16, 0, x16),
                                                     Vector<float, 16>(1), 0, 0, 0);

  auto count = [&](int which, bool differs) { atomicAdd(&wrong[which], int(differs)); };
  for (int i = 0; i < 4; ++i) {
    count(0, singles[i] != product(0, 4 * y16 + i, x16, 4));
    count(1, doubles[i] != product(0, y16 + 4 * i, x16, 4));
    count(2, bytes[i] != product(0, 4 * y16 + i, x16, 16));
    count(3, tiny[i] != product(lane / 4, i, lane % 4, 1));
    for (int j = 0; j < 4; ++j) {
      count(4, halves[4 * j + i] != product(0, 8 * j + 4 * y32 + i, x32, 8));
      count(5, blocks[4 * j + i] != product(j, 4 * y16 + i, x16, 1));
    }
  }
  // Shows that the kernel ran to its end.
  atomicAdd(&wrong[lane % 6], -int(lane < 6));
}

int main() {
  int wrong[6] = {1, 1, 1, 1, 1, 1}, *device;
  hipMalloc(&device, sizeof wrong), hipMemcpy(device, wrong, sizeof wrong);
  multiply<<<1, 64>>>(device);
  hipMemcpy(wrong, device, sizeof wrong);
  printf("wrong: %d %d %d %d %d %d\n", wrong[0], wrong[1], wrong[2], wrong[3], wrong[4], wrong[5]);
}
