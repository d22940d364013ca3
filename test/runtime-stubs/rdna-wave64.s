// In a wave of 64, gfx1100 moves values between the halves only with v_permlane64.

// RUN: %{setup} && %{launcher} && %{assemble} -mcpu=gfx1100 -mwavefrontsize64
// RUN: offlink run ./launch test.co | FileCheck %s --match-full-lines --implicit-check-not='{{=.*}}'

#include "kernel.inc"
  given 4 * 35
  v_permlane64_b32 v3, v0
  ds_bpermute_b32 v4, v10, v0
  v_permlanex16_b32 v5, v0, 0, 0
  v_cmpx_gt_u32 34, v0
  s_mov_b32 s10, exec_hi
  s_mov_b64 exec, -1
  pick v3, 1, 40
  pick v4, 1, 40
  pick v5, 40
  show s10
  s_endpgm
// CHECK: = 21
// CHECK: = 8
// CHECK: = 3
// CHECK: = 23
// CHECK: = 30
// CHECK: = 3
// CHECK: done
