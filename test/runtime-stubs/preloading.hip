// A kernel gets its preloaded arguments, and starts after the header that only old firmware runs.

// RUN: %{setup} && %{hip} -O2 %s -lamdhip64 -o test -mllvm -amdgpu-kernarg-preload-count=16 \
// RUN:   -Xoffload-linker -mllvm=-amdgpu-kernarg-preload-count=16
// RUN: %{images} test && llvm-objdump -D -j .rodata test.hip.gfx90a > descriptors
// RUN: grep "kernarg_preload_length [1-9]" descriptors
// RUN: timeout 60 offlink run ./test | grep -x "result 34"

#include "mini-hip.h"

__device__ int result;
__global__ void join(int tens, int ones) { result = 10 * tens + ones; }

int main() {
  join<<<1, 1>>>(3, 4);
  int value = 0;
  hipMemcpyFromSymbol(&value, &result, sizeof value);
  printf("result %d\n", value);
}
