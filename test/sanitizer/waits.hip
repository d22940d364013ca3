// A register may be used only after a wait that covers its load.

// RUN: %{setup} && %{program}
#include "cases.h"

#define TWO_LOADS(name, wait, used)                                                                \
  extern "C" __global__ void name(int *words) {                                                    \
    int first = 0, second = 0;                                                                     \
    asm volatile("global_load_dword %0, %2, off\n global_load_dword %1, %2, off offset:4\n" wait   \
                 "\n v_mov_b32 " used ", " used "\n s_waitcnt vmcnt(0)"                            \
                 : "=&v"(first), "=&v"(second)                                                     \
                 : "v"(words));                                                                    \
  }

TWO_LOADS(inOrder, "s_waitcnt vmcnt(1)", "%0")
TWO_LOADS(tooFew, "s_waitcnt vmcnt(1)", "%1")
TWO_LOADS(otherCounter, "s_waitcnt lgkmcnt(0)", "%0")

/// Scalar loads finish in any order.
extern "C" __global__ void scalars(int *words) {
  int first = 0, second = 0;
  asm volatile("s_load_dword %0, %2, 0\n s_load_dword %1, %2, 4\n s_waitcnt lgkmcnt(1)\n"
               "s_mov_b32 %0, %0\n s_waitcnt lgkmcnt(0)"
               : "=&s"(first), "=&s"(second)
               : "s"(words));
}

// RUN: not %{sanitize} 2>&1 | FileCheck %s --implicit-check-not=error
// CHECK:      error: kernel 'tooFew': missing wait: register [[SECOND:v[0-9]+]] is used
// CHECK-NEXT:   instruction 'v_mov_b32
// CHECK:      before its load has been waited for
// CHECK-NEXT:   instruction 'global_load_dword [[SECOND]], {{.*}} offset:4'
// CHECK:      error: kernel 'otherCounter': missing wait: register v
// CHECK:      error: kernel 'scalars': missing wait: register s
// CHECK:      error: --sanitize made 3 findings
int main() {
  void (*const kernels[])(int *) = {inOrder, tooFew, otherCounter, scalars};
  for (auto *kernel : kernels)
    kernel<<<2, 128>>>(zeros(2));
}
