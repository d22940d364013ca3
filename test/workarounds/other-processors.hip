// DEFINE: %{rdna} = clang++ -O0 --offload-arch=gfx1030 %{device-libs} %{openmp-abi} -nogpuinc -I%{inputs}
// RUN: %{setup} && %{rdna} -fgpu-rdc --offload-new-driver -fPIC -c %s -o sum.o
// RUN: %{hip-noarch} --offload-arch=gfx1030 -O0 %{with-link} -shared sum.o -o sum.so
// RUN: offlink verify sum.so
// RUN: %{rdna} %{with-config} --cuda-device-only -S %s -o - | FileCheck %s --implicit-check-not=wave_sh
// CHECK: row_shl

#include "mini-hip.h"

extern "C" __device__ int __ockl_wfred_add_i32(int);

__global__ void positives(int *values) {
  values[threadIdx.x] = __ockl_wfred_add_i32(values[threadIdx.x] > 0);
}
