// The checks also trip on compiled programs, through each runtime's own way of loading them.

// RUN: %{setup}
// RUN: %{hip} -O2 -x hip %s -lamdhip64 -o hip
// RUN: %{omp} %{offlink} -O2 %s -o openmp
// DEFINE: %{each} = for program in hip openmp; do
// DEFINE: %{spoil} = %{each} %{python} %S/Inputs/spoil.py $program wrong victim
// DEFINE: %{expect} = && not offlink run ./wrong 2>&1 | FileCheck %s --check-prefix

// RUN: %{each} offlink run ./$program | FileCheck %s || exit; done
// CHECK: result 2017

// RUN: %{spoil} name %{expect}=NAME || exit; done
// NAME: error: kernel '{{.*victim.*}} is registered by the host but missing from the image
// RUN: %{spoil} vgprs %{expect}=VGPRS || exit; done
// VGPRS: error: kernel '{{.*victim.*}}: register v{{[0-9]+}} is beyond the descriptor's 4 VGPRs
// RUN: %{spoil} lds %{expect}=LDS || exit; done
// LDS: error: kernel '{{.*victim.*}}: LDS write {{.*}} is beyond the 16 bytes declared
// LDS-NEXT: instruction '{{.*}}' at
// RUN: %{spoil} scratch %{expect}=SCRATCH || exit; done
// SCRATCH: error: kernel '{{.*victim.*}}: scratch write {{.*}} is beyond the 16 bytes declared

#ifdef __HIP__
#include "mini-hip.h"
#else
#include "../execution/Inputs/mini-omp.h"
#define __device__
#endif

__device__ int compute(int count) {
#ifdef __HIP__
  __shared__ volatile int tile[64];
#else
  [[clang::loader_uninitialized]] static volatile int tile[64];
#pragma omp allocate(tile) allocator(omp_pteam_mem_alloc)
#endif
  volatile int stack[64];
  int sum = 1;
  for (int i = 0; i < count; ++i)
    stack[i] = tile[i] = i;
  for (int i = 0; i < count; ++i)
    sum += stack[tile[i]];
#ifdef __AMDGPU__
  asm volatile("v_mov_b32 v9, 0" ::: "v9");
#endif
  return sum;
}

#ifdef __HIP__
__device__ int result;
__global__ void victimKernel(int count) { result = compute(count); }
int victim(int count) {
  victimKernel<<<1, 1>>>(count);
  hipMemcpyFromSymbol(&count, &result, sizeof count);
  return count;
}
#else
int victim(int count) {
#pragma omp target parallel num_threads(1) map(count)
  count = compute(count);
  return count;
}
#endif

int main() { printf("result %d\n", victim(64)); }
