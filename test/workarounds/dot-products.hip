// RUN: %{setup} && %{run-linked}
// RUN: %{run-compiled}

#include "expect.h"

// Plain sums keep the instruction.
// RUN: %{hip} -I%S/Inputs -O2 %{with-config} -fno-gpu-rdc --cuda-device-only -S %s -o - | FileCheck %s
// CHECK: plain:
// CHECK: v_dot4
extern "C" __global__ void plain(const u32 *a, const u32 *b, u32 *sums) {
  u32 x = a[threadIdx.x], y = b[threadIdx.x], sum = sums[threadIdx.x];
  for (int shift = 0; shift < 32; shift += 8)
    sum += (x >> shift & 255) * (y >> shift & 255);
  sums[threadIdx.x] = sum;
}

struct Bytes {
  u8 x[4];
};

int main() {
  EXPECT(1000008U, 0x020003e8U, 0x040003e8U,
         (a & 1023) * (b & 1023) + (a >> 24) * (b >> 24) + (a >> 31));
  Bytes bytes = {{2, 3, 4, 5}};
  EXPECT(0x100000000UL + 26, bytes, 0x100000000UL, b + u64(a.x[0]) * a.x[1] + u64(a.x[2]) * a.x[3]);
  EXPECT(114, bytes, 100, b - a.x[0] * a.x[1] + a.x[2] * a.x[3]);
}
