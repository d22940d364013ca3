// Kernels over two levels of functions that are compiled apart, so that its jobs come in waves.
#include "launch.h"

__host__ __device__ __noinline__ unsigned leaf(unsigned x) { return scramble<40>(x); }
__host__ __device__ __noinline__ unsigned branch(unsigned x) { return scramble<40>(leaf(x)); }

KERNEL(first) { *sum = leaf(*sum + 1); }
KERNEL(second) { *sum = branch(*sum + 2); }
KERNEL(third) {
#ifdef BROKEN
  asm volatile("v_broken");
#endif
  *sum = 3;
}

int main() { RUN(first), RUN(second), RUN(third); }
