// gfx942's new matrix instructions and gfx1100's multiply matrices that are laid out as AMD
// describes.

// DEFINE: %{check} = -O2 %s -lamdhip64 -o test && offlink run ./test | FileCheck %s
// RUN: %{setup} && %{hip-noarch} --offload-arch=gfx942 %{check}
// RUN: %{hip-noarch} --offload-arch=gfx1100 %{check}
// RUN: %{hip-noarch} --offload-arch=gfx1100 -mwavefrontsize64 -DWAVE64 %{check}
// CHECK: wrong: 0 0 0 0 0

#include "mini-hip.h"

template <class T, int N> using Vector = T __attribute__((ext_vector_type(N)));
template <class T, class From> __device__ T bitsAs(From from) {
  return __builtin_bit_cast(T, from);
}

__device__ int a(int row, int k) { return (3 * row + 5 * k) % 11 - 5; }
__device__ int b(int k, int column) { return (7 * k + column) % 8; }

/// In a sparse A, which two of each four values are there depends on the row.
__device__ int positionOf(int row, int index) { return index % 2 ? 2 + row / 2 % 2 : row % 2; }

__device__ int product(int row, int column, int depth, bool isSparse = false) {
  int sum = 1;
  for (int k = 0; k < depth; ++k)
    if (!isSparse || k % 4 == positionOf(row, 0) || k % 4 == positionOf(row, 1))
      sum += a(row, k) * b(k, column);
  return sum;
}

#ifdef __gfx942__
__device__ void check(int *wrong, int x, int group) {
  Vector<signed char, 8> bytesA, bytesB, smallA, smallB;
  Vector<_Float16, 4> sparseA;
  Vector<_Float16, 8> halvesB;
  Vector<float, 2> singlesA, singlesB;
  int positions = 0;
  for (int i = 0; i < 8; ++i) {
    bytesA[i] = a(x, 8 * group + i), halvesB[i] = bytesB[i] = b(8 * group + i, x);
    smallA[i] = __builtin_amdgcn_cvt_pk_fp8_f32(bytesA[i], 0, 0, false);
    smallB[i] = __builtin_amdgcn_cvt_pk_bf8_f32(bytesB[i], 0, 0, false);
  }
  for (int i = 0; i < 4; ++i) {
    sparseA[i] = a(x, 8 * group + i / 2 * 4 + positionOf(x, i));
    positions |= positionOf(x, i) << (8 + 2 * i);
  }
  for (int i = 0; i < 2; ++i)
    singlesA[i] = a(x, 2 * group + i), singlesB[i] = b(2 * group + i, x);
  Vector<float, 4> ones = 1;
  auto bytes = __builtin_amdgcn_mfma_i32_16x16x32_i8(bitsAs<long>(bytesA), bitsAs<long>(bytesB),
                                                     Vector<int, 4>(1), 0, 0, 0);
  auto small = __builtin_amdgcn_mfma_f32_16x16x32_fp8_bf8(bitsAs<long>(smallA),
                                                          bitsAs<long>(smallB), ones, 0, 0, 0);
  auto singles = __builtin_amdgcn_mfma_f32_16x16x8_xf32(singlesA, singlesB, ones, 0, 0, 0);
  auto sparse = __builtin_amdgcn_smfmac_f32_16x16x32_f16(sparseA, halvesB, ones, positions, 0, 1);
  // The last argument negates A.
  auto doubles = __builtin_amdgcn_mfma_f64_16x16x4f64(-a(x, group), b(group, x),
                                                      Vector<double, 4>(1), 0, 0, 1);
  for (int i = 0; i < 4; ++i) {
    atomicAdd(&wrong[0], int(bytes[i] != product(4 * group + i, x, 32)));
    atomicAdd(&wrong[1], int(small[i] != product(4 * group + i, x, 32)));
    atomicAdd(&wrong[2], int(singles[i] != product(4 * group + i, x, 8)));
    atomicAdd(&wrong[3], int(sparse[i] != product(4 * group + i, x, 32, true)));
    atomicAdd(&wrong[4], int(doubles[i] != product(group + 4 * i, x, 4)));
  }
}
#elif defined(__gfx1100__)
#ifdef WAVE64
#define WMMA(name) __builtin_amdgcn_wmma_##name##_w64
constexpr int groups = 4;
#else
#define WMMA(name) __builtin_amdgcn_wmma_##name##_w32
constexpr int groups = 2;
#endif
constexpr int rows = 16 / groups;

__device__ void check(int *wrong, int x, int group) {
  Vector<_Float16, 16> halvesA, halvesB;
  Vector<short, 16> brainA, brainB;
  Vector<signed char, 16> bytesA, bytesB;
  unsigned long nibblesA = 0, nibblesB = 0;
  for (int k = 0; k < 16; ++k) {
    halvesA[k] = bytesA[k] = a(x, k), halvesB[k] = b(k, x), bytesB[k] = 32 * b(k, x);
    brainA[k] = bitsAs<int>(float(a(x, k))) >> 16, brainB[k] = bitsAs<int>(float(b(k, x))) >> 16;
    nibblesA |= (a(x, k) & 15ul) << 4 * k, nibblesB |= 2ul * b(k, x) << 4 * k;
  }
  auto singles = WMMA(f32_16x16x16_f16)(halvesA, halvesB, Vector<float, rows>(1));
  auto brain = WMMA(f32_16x16x16_bf16)(brainA, brainB, Vector<float, rows>(1));
  auto halves = WMMA(f16_16x16x16_f16)(halvesA, halvesB, Vector<_Float16, 2 * rows>(1), true);
  auto bytes = WMMA(i32_16x16x16_iu8)(true, bitsAs<Vector<int, 4>>(bytesA), false,
                                      bitsAs<Vector<int, 4>>(bytesB), Vector<int, rows>(32), false);
  auto nibbles =
      WMMA(i32_16x16x16_iu4)(true, bitsAs<Vector<int, 2>>(nibblesA), false,
                             bitsAs<Vector<int, 2>>(nibblesB), Vector<int, rows>(2), false);
  for (int i = 0; i < rows; ++i) {
    int right = product(groups * i + group % groups, x, 16);
    atomicAdd(&wrong[0], int(singles[i] != right));
    atomicAdd(&wrong[1], int(brain[i] != right));
    atomicAdd(&wrong[2], int(halves[2 * i + 1] != right));
    atomicAdd(&wrong[3], int(bytes[i] != 32 * right));
    atomicAdd(&wrong[4], int(nibbles[i] != 2 * right));
  }
}
#else
__device__ void check(int *, int, int);
#endif

__global__ void multiply(int *wrong) {
  int lane = threadIdx.x;
  check(wrong, lane % 16, lane / 16);
  // Shows that the kernel ran to its end.
  atomicAdd(&wrong[lane % 5], -int(lane < 5));
}

int main() {
  int wrong[5] = {1, 1, 1, 1, 1}, *device;
  hipMalloc(&device, sizeof wrong), hipMemcpy(device, wrong, sizeof wrong);
  multiply<<<1, 64>>>(device);
  hipMemcpy(wrong, device, sizeof wrong);
  printf("wrong: %d %d %d %d %d\n", wrong[0], wrong[1], wrong[2], wrong[3], wrong[4]);
}
