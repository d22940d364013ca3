// One kernel for each resource that can limit occupancy, and one with an awkward name.
#include "mini-hip.h"

extern "C" __global__ __launch_bounds__(256) void light(int *out) { *out = 1; }

extern "C" __global__ __launch_bounds__(256) void registers() { asm volatile("" ::: "v199"); }

extern "C" __global__ __launch_bounds__(256) void tiles(int *out) {
  __shared__ int wide[6144], narrow[2048];
  wide[threadIdx.x] = narrow[threadIdx.x] = *out;
  __syncthreads();
  *out = wide[out[1]] + narrow[out[2]];
}

extern "C" __global__ __launch_bounds__(256) void stack(int *out) {
  volatile int local[100];
  local[out[0]] = 1;
  *out = local[out[1]];
}

template <class...> struct img {};
template <class T> __global__ void nested(int *out) { *out = sizeof(T); }
template __global__ void nested<img<img<int>, img<char>>>(int *);

int main() {}
