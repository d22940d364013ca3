// RUN: %{setup} && for level in 0 2; do \
// RUN:   %{hip} -O$level %{with-link} %s -lamdhip64 -o program && \
// RUN:   %{run} ./program | FileCheck %s || exit; done
// RUN: %{hip} -O1 %{with-config} -fno-gpu-rdc --no-offload-new-driver %s -lamdhip64 -o program
// RUN: %{run} ./program | FileCheck %s
// CHECK: keeps 448

#include "launch.h"

#define TIMES_4(code) code code code code
#define TIMES_16384(code) TIMES_4(TIMES_4(TIMES_4(TIMES_4(TIMES_4(TIMES_4(TIMES_4(code)))))))

// It leaves no pair free before the first that its caller expects back.
__device__ [[gnu::noinline]] void skipFar(bool mayStay) {
#ifdef __HIP_DEVICE_COMPILE__
  asm volatile("" ::
                   : "s4", "s6", "s8", "s10", "s12", "s14", "s16", "s18", "s20", "s22", "s24",
                     "s26", "s28", "s30");
  if (mayStay) {
    TIMES_16384(asm volatile("s_nop 0"); asm volatile("s_nop 0");)
  }
  // The back end judges the size by where the last branch goes.
  if (threadIdx.x & 1)
    asm volatile("s_nop 1");
#endif
}

KERNEL(keeps) {
#ifdef __HIP_DEVICE_COMPILE__
  unsigned kept = 0;
  asm volatile("s_mov_b32 s34, 7" ::: "s34");
  skipFar(*sum > 1000);
  asm volatile("v_mov_b32 %0, s34" : "=v"(kept));
  __atomic_fetch_add(sum, kept, __ATOMIC_RELAXED);
#endif
}

int main() { RUN(keeps); }
