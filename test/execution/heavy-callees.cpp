// Thin kernels share a chain of large functions that are not inlined. Each kernel's descriptor must
// cover their registers, the sum of their frames, and the implicit inputs that only they read.

// RUN: %{prepare}
// RUN: %{as-hip} -O2 --gpu-max-threads-per-block=256
// RUN: %{as-openmp} -O2

//--- heavy.h
#include "offload.h"
BEGIN_DEVICE
DEVICE unsigned top(unsigned), middle(unsigned), bottom(unsigned), accumulating(unsigned);
DEVICE unsigned knowsItsPlace(unsigned);
END_DEVICE

//--- chain.cpp
#include "heavy.h"
BEGIN_DEVICE
DEVICE NOINLINE unsigned top(unsigned x) {
  return pressStack<100>(x) + middle(pressRegisters<20, 30>(x)) + pressStack<50>(x);
}
DEVICE NOINLINE unsigned middle(unsigned x) {
  volatile unsigned frame[200];
  frame[x % 200] = pressRegisters<60, 10>(x);
  return bottom(x) * 3 + knowsItsPlace(x) + frame[x % 200];
}
END_DEVICE

//--- leaves.cpp
#include "heavy.h"
BEGIN_DEVICE
DEVICE NOINLINE unsigned bottom(unsigned x) { return pressRegisters<110, 6>(pressStack<300>(x)); }

DEVICE NOINLINE unsigned accumulating(unsigned x) {
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__)
  asm volatile("v_accvgpr_write_b32 a40, %0\n s_mov_b32 s90, 0\n v_accvgpr_read_b32 %0, a40"
               : "+v"(x)::"a40", "s90");
#endif
  return pressRegisters<30, 20>(x);
}

DEVICE NOINLINE unsigned knowsItsPlace(unsigned x) {
#ifdef __AMDGPU__
  x += __builtin_amdgcn_workgroup_id_x() + __builtin_amdgcn_workgroup_id_y() +
       __builtin_amdgcn_workgroup_id_z() + __builtin_amdgcn_workitem_id_y() +
       (__builtin_amdgcn_workgroup_size_y() - 1) + (__builtin_amdgcn_grid_size_z() - 1);
#endif
  return pressRegisters<10, 60>(x);
}
END_DEVICE

//--- kernels.cpp
#include "heavy.h"

KERNEL(fromTop) { return top(lane); }
KERNEL(fromTopWithFrame) { return top(pressStack<70>(lane)); }
KERNEL(fromMiddle) { return middle(lane); }
KERNEL(leafOnly) { return bottom(lane); }
KERNEL(fewVectors) { return accumulating(lane); }
KERNEL(manyVectors) { return accumulating(lane) + bottom(lane) + top(lane); }
KERNEL(place) { return knowsItsPlace(lane); }

int main() {
  RUN(fromTop);
  RUN(fromTopWithFrame);
  RUN(fromMiddle);
  RUN(leafOnly);
  RUN(fewVectors);
  RUN(manyVectors);
  RUN(place);
}

//--- expected
// fromTop 2024530595
// fromTopWithFrame 2162825430
// fromMiddle 1100812019
// leafOnly 1486011762
// fewVectors 3265612619
// manyVectors 2481187680
// place 2748688155
