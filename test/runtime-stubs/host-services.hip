// Device printf, malloc and assert, as the ROCm device libraries implement them.

// REQUIRES: llvm-19 || llvm-21
// RUN: %{setup} && %{hip-headers} %{device-libs} -O2 %s -o hostcall
// RUN: offlink run ./hostcall | FileCheck %s --check-prefixes=CHECK,HEAP --match-full-lines
// RUN: not offlink run ./hostcall fail 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: %{hip-headers} %{device-libs} -O2 %s -o buffered -DBUFFERED -mprintf-kind=buffered
// RUN: offlink run ./buffered | FileCheck %s --match-full-lines

// The same in waves of 32. ROCm 5.2's malloc needs a clock instruction that gfx1100 lacks.
// RUN: %if device-libs %{ %{hip-headers} --no-offload-arch=gfx90a --offload-arch=gfx1100 \
// RUN:   %{device-libs-gfx1100} -O2 %s -o narrow && timeout 60 offlink run ./narrow \
// RUN:   | FileCheck %s --check-prefixes=CHECK,HEAP --match-full-lines %}

#include <assert.h>
#include <hip/hip_runtime.h>
#include <stdio.h>

#ifdef BUFFERED
// ROCm 5.2 has this for OpenCL only. The buffer starts with the bytes used, and its size.
extern "C" __device__ __attribute__((used)) char *__printf_alloc(unsigned size) {
  unsigned *buffer = ((unsigned **)__builtin_amdgcn_implicitarg_ptr())[9];
  return (char *)(buffer + 2) + atomicAdd(buffer, size);
}
#endif

__global__ void print(bool brief) {
  printf("lane %u: %+05d %hhx %lld%% [%*.2f] %c %s\n", unsigned(threadIdx.x), -12, 0x1ff,
         -(1ll << 40), 6, 3.14159, 'z',
         "a string too long for a single packet of seven words, it is");
  // CHECK:      lane 0: -0012 ff -1099511627776% [ 3.14] z a string too long {{.*}} it is
  // CHECK-NEXT: lane 1: -0012 ff -1099511627776% [ 3.14] z a string too long {{.*}} it is
  if (threadIdx.x == 0)
    printf(brief ? "%d\n" : "chosen at run time: %d\n", 5); // CHECK-NEXT: chosen at run time: 5
}

__device__ int *blocks[64];
__global__ void allocate() {
  unsigned count = threadIdx.x == 0 ? 100000 : threadIdx.x;
  blocks[threadIdx.x] = (int *)malloc(4 * count);
  blocks[threadIdx.x][count - 1] = threadIdx.x;
  blocks[threadIdx.x][0] = threadIdx.x;
}
__global__ void collect(int wanted) {
  int sum = 0;
  for (int *block : blocks)
    sum += *block, free(block);
  assert(sum == wanted);
  printf("sum: %d\n", sum); // HEAP: sum: 2016
}
// ASSERT: Device-side assertion `sum == wanted' failed
// ASSERT: error: kernel '_Z7collecti' (collect(int)): the kernel trapped

int main(int count, char **) {
  print<<<1, 2>>>(false);
#ifndef BUFFERED
  allocate<<<1, 64>>>();
  collect<<<1, 1>>>(count == 1 ? 2016 : 0);
#endif
  return hipDeviceSynchronize();
}
