// Scalar instructions that compiled code seldom shows at their edges. The values follow from AMD's
// description of the MI200 instruction set, not from hardware.

// RUN: %{setup} && %{launcher} && %{assemble}
// RUN: offlink run ./launch test.co | FileCheck %s --match-full-lines --implicit-check-not='{{=.*}}'

#include "kernel.inc"

  s_add_i32 s10, 0x7fffffff, 1
  show s10, src_scc
// CHECK: = 80000000
// CHECK: = 1
  s_sub_u32 s10, 1, 2
  s_subb_u32 s11, 5, 4
  show s10, s11, src_scc
// CHECK: = ffffffff
// CHECK: = 0
// CHECK: = 0
  s_lshl4_add_u32 s10, 0x10000001, 3
  show s10, src_scc
// CHECK: = 13
// CHECK: = 1
  s_absdiff_i32 s10, -3, 4
  s_min_i32 s11, -3, 4
  s_min_u32 s12, -3, 4
  show s10, s11, s12, src_scc
// CHECK: = 7
// CHECK: = fffffffd
// CHECK: = 4
// CHECK: = 0

// A literal is extended by its sign only for a signed operand, and a built-in float is as wide as
// its operand.
  s_mov_b64 s[10:11], 0x80000000
  s_ashr_i64 s[12:13], 0x80000000, 4
  s_mov_b64 s[14:15], 1.0
  s_mov_b32 s16, 0.15915494
  show s11, s12, s13, s15, s16
// CHECK: = 0
// CHECK: = f8000000
// CHECK: = ffffffff
// CHECK: = 3ff00000
// CHECK: = 3e22f983

  s_movk_i32 s10, 0x8001
  s_mulk_i32 s10, 2
  s_addk_i32 s10, -2
  s_cmpk_gt_u32 s10, 0xffff
  s_cmovk_i32 s11, 9
  s_cmpk_gt_i32 s10, 0xffff
  s_cmov_b32 s11, 10
  show s10, s11
// CHECK: = ffff0000
// CHECK: = 9

  s_mov_b32 s10, 0x00f00a00
  s_bfe_i32 s11, s10, 0x40008
  s_flbit_i32_b32 s12, s10
  s_flbit_i32 s13, -1
  s_ff0_i32_b32 s14, 7
  s_quadmask_b32 s15, s10
  s_wqm_b32 s16, s10
  s_bitset1_b32 s10, 32
  show s11, s12, s13, s14, s15, s16, s10
// CHECK: = fffffffa
// CHECK: = 8
// CHECK: = ffffffff
// CHECK: = 3
// CHECK: = 24
// CHECK: = f00f00
// CHECK: = f00a01
  s_bfm_b64 s[10:11], 8, 28
  s_bitreplicate_b64_b32 s[12:13], 0x80000005
  s_pack_hh_b32_b16 s14, s10, s13
  s_bitcmp1_b64 s[10:11], 35
  show s10, s11, s12, s13, s14, src_scc
// CHECK: = f0000000
// CHECK: = f
// CHECK: = 33
// CHECK: = c0000000
// CHECK: = c000f000
// CHECK: = 1

  s_mov_b64 exec, 12
  s_andn1_saveexec_b64 s[10:11], 4
  s_andn2_wrexec_b64 s[12:13], 15
  s_mov_b64 exec, -1
  show s10, s12
// CHECK: = c
// CHECK: = 7

  s_mov_b32 s22, 0x22
  s_mov_b32 m0, 2
  s_movrels_b32 s10, s20
  s_movreld_b32 s21, s10
  show s23
// CHECK: = 22

  s_call_b64 s[10:11], .Lcallee
  show s12
  s_endpgm
.Lcallee:
  s_mov_b32 s12, 42
  s_setpc_b64 s[10:11]
// CHECK: = 2a
// CHECK: done
