// What kernels see of their launch, for each code object version, and how workgroups share time.

// RUN: %{setup} && %{hip} -O2 %s -lamdhip64 -o v5 -mcode-object-version=5
// RUN: offlink run --stats ./v5 2>&1 | FileCheck %s
// RUN: %{hip} -O2 %s -lamdhip64 -o v4 -mcode-object-version=4
// RUN: offlink run --stats ./v4 2>&1 | FileCheck %s
// RUN: %{hip} -O2 %s -lamdhip64 -o v6 -mcode-object-version=6 -w
// RUN: offlink run --stats ./v6 2>&1 | FileCheck %s

#include "mini-hip.h"

struct Odd {
  char first;
  double second;
  short third[3];
};

__device__ unsigned long long total;
__device__ unsigned arrived;

extern "C" __global__ void coordinates() {
  unsigned long long thread = threadIdx.x + 100 * threadIdx.y + 10000 * threadIdx.z;
  unsigned long long block = blockIdx.x + 100 * blockIdx.y + 10000 * blockIdx.z;
  atomicAdd(&total, thread + 1000000 * block + (blockDim.y != 5 || gridDim.z != 4));
}

extern "C" __global__ void arguments(char small, Odd odd, bool flag) {
  total = small + odd.first + odd.second + odd.third[2] + flag;
}

extern "C" __global__ void reverse() {
  extern __shared__ unsigned dynamic[];
  __shared__ unsigned fixed[200];
  dynamic[threadIdx.x] = threadIdx.x, fixed[threadIdx.x] = 1000;
  __syncthreads();
  unsigned other = 199 - threadIdx.x;
  atomicAdd(&total, 1ull * threadIdx.x * dynamic[other] + fixed[other]);
}

extern "C" __global__ void rendezvous() {
  atomicAdd(&arrived, 1u);
  while (__atomic_load_n(&arrived, __ATOMIC_ACQUIRE) < gridDim.x)
    ;
  atomicAdd(&total, 1ull);
}

void report(const char *name) {
  unsigned long long value = 0, zero = 0;
  hipMemcpyFromSymbol(&value, &total, sizeof value), hipMemcpyToSymbol(&total, &zero, sizeof zero);
  printf("%s: %llu, status %d\n", name, value, hipGetLastError());
}

int main() {
  // 24 blocks of 105 threads. A thread's mean is 10203 and a block's 15100.5.
  coordinates<<<dim3(2, 3, 4), dim3(7, 5, 3)>>>();
  report("coordinates"); // CHECK: coordinates: 38053285711560, status 0
  arguments<<<1, 1>>>(1, {20, 300, {0, 0, 4000}}, true);
  report("arguments"); // CHECK: arguments: 4322, status 0
  reverse<<<1, 200, 800>>>();
  report("reverse"); // CHECK: reverse: 1513400, status 0
  rendezvous<<<5, 1>>>();
  report("rendezvous"); // CHECK: rendezvous: 5, status 0

  rendezvous<<<1, 1025>>>();
  report("too many threads"); // CHECK: too many threads: 0, status 9
  rendezvous<<<0, 1>>>();
  report("no blocks"); // CHECK: no blocks: 0, status 9
  reverse<<<1, 200, 65536>>>();
  report("too much LDS"); // CHECK: too much LDS: 0, status 1
  rendezvous<<<1, 1>>>();
}

// CHECK:      offlink run: kernel 'arguments': 1 launch, {{[1-9][0-9]}} wave instructions
// CHECK: offlink run: kernel 'coordinates': 1 launch,
// CHECK: offlink run: kernel 'rendezvous': 2 launches,
// CHECK: offlink run: kernel 'reverse': 1 launch,
// CHECK: offlink run: total: 5 launches, {{[0-9]+}} wave instructions in {{[0-9.]+}} s
