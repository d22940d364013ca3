// What gfx1100 does differently, in waves of 32. The values follow from AMD's description of the
// RDNA 3 instruction set, not from hardware. Each of the two waves shows the same.

// RUN: %{setup} && %{launcher} && %{assemble} -mcpu=gfx1100 -DWAVE=32
// RUN: timeout 60 offlink run ./launch test.co \
// RUN:   | FileCheck %s --match-full-lines --implicit-check-not='{{=.*}}'

#include "kernel.inc"
  v_and_b32 v20, 31, v0

// A mask has 32 bits, and the register after it is nobody's business. Nor has a wave 64 lanes.
  s_mov_b32 vcc_hi, 0x1234
  s_mov_b32 s11, 0x5678
  s_mov_b32 s105, 9
  v_cmp_gt_u32 s10, 3, v20
  v_cmp_gt_u32 vcc_lo, 0, v20
  s_mov_b32 s12, 1
  s_cbranch_vccz 1
  s_mov_b32 s12, 2
  s_mov_b64 exec, -1
  v_readlane_b32 s13, v20, 37
  show s10, s11, vcc_hi, s12, exec_hi, s13, s105
// CHECK: = 7
// CHECK: = 5678
// CHECK: = 1234
// CHECK: = 1
// CHECK: = 0
// CHECK: = 5
// CHECK: = 9

// v_cmpx writes EXEC alone, and null takes a carry and reads as zero.
  s_mov_b32 vcc_lo, 0x77
  s_mov_b32 s0, 0x99
  v_cmpx_gt_u32 4, v20
  s_mov_b32 s10, exec_lo
  s_and_not1_saveexec_b32 s11, 0x3c
  s_mov_b32 s12, exec_lo
  s_mov_b32 exec_lo, -1
  given -1
  v_add_co_u32 v3, null, v10, 3
  v_add_nc_u32 v4, null, v3
  v_add_co_ci_u32 v5, s13, v10, 0, s10
  show s10, s11, s12, vcc_lo, s0, v4, s13
// CHECK: = f
// CHECK: = f
// CHECK: = 30
// CHECK: = 77
// CHECK: = 99
// CHECK: = 2
// CHECK: = f

// Both halves of a pair read before either writes.
  given 1, 2, 2.0, 3.0
  v_dual_mov_b32 v10, v11 :: v_dual_mov_b32 v11, v10
  v_dual_fmac_f32 v12, v12, v13 :: v_dual_fmaak_f32 v13, v13, v12, 0x41200000
  s_mov_b32 vcc_lo, -1
  v_dual_cndmask_b32 v14, v10, v11 :: v_dual_lshlrev_b32 v15, 4, v10
  show v10, v11, v12, v13, v14, v15
// CHECK: = 2
// CHECK: = 1
// CHECK: = 41000000
// CHECK: = 41800000
// CHECK: = 1
// CHECK: = 20

// Every 16-bit result keeps the other half. Releases disagree on how to spell these. The first
// two are `v_add_f16 v11.l, v10.l, v10.l` and `v_add_nc_u16 v12.h, v10.h, v10.l`, the last three
// `v_mov_b16 v14.h, v10.l`, `v_add_f16 v15.h, v10.h, v10.l` and `v_fmac_f16 v16.h, v10.h, v10.h`.
  given 0x40003c00, 0xaaaabbbb, 0xaaaabbbb, 0xaaaabbbb, 0xaaaabbbb, 0xaaaabbbb, 0x3c00bbbb
  .long 0x6416150a
  .long 0xd703480c, 0x0002150a
  v_lshlrev_b32 v3, 2, v0
  ds_store_b32 v3, v10
  ds_load_u16_d16_hi v13, v3
  .long 0x7f1c390a
  .long 0xd532480f, 0x0002150a
  .long 0xd5365810, 0x0002150a
  show v11, v12, v13, v14, v15, v16
// CHECK: = aaaa4000
// CHECK: = 7c00bbbb
// CHECK: = 3c00bbbb
// CHECK: = 3c00bbbb
// CHECK: = 4200bbbb
// CHECK: = 4500bbbb

// New arithmetic.
  given 5, -3, 2, 0x0102ff80, 0x40003f80, 0x7ffffff0, 0x40003c00, 0xaaaa3c00
  v_minmax_i32 v3, v10, v11, v12
  v_maxmin_u32 v4, v10, v11, v12
  v_xor3_b32 v5, v10, v12, 8
  v_dot4_i32_iu8 v6, v13, v13, 0 neg_lo:[1,0,0]
  v_dot2_f32_bf16 v7, v14, v14, 1.0
  v_add_nc_i32 v8, v15, 32 clamp
  v_dot2_f16_f16 v17, v16, v16, v17
  s_pack_hl_b32_b16 s10, 0x12345678, 3
  s_clz_i32_u32 s11, 0x100
  show v3, v4, v5, v6, v7, v8, v17, s10, s11
// CHECK: = 2
// CHECK: = 2
// CHECK: = f
// CHECK: = ffffbf06
// CHECK: = 40c00000
// CHECK: = 7fffffff
// CHECK: = aaaa4600
// CHECK: = 31234
// CHECK: = 17

// Lanes read each other.
  v_mov_b32 v3, v20 dpp8:[7,6,5,4,3,2,1,0]
  v_mov_b32 v4, v20 row_share:3
  v_add3_u32_e64_dpp v5, v20, v12, v12 row_xmask:5
  s_mov_b32 s10, 0x89abcdef
  s_mov_b32 s11, 0x01234567
  v_permlane16_b32 v6, v20, s10, s11
  v_permlanex16_b32 v7, v20, s10, s11
  v_permlane64_b32 v7, v20
  given 4 * 35
  ds_bpermute_b32 v8, v10, v20
  pick v3, 9
  pick v4, 20
  pick v5, 17
  pick v6, 17
  pick v7, 9, 17
  show v8
// CHECK: = e
// CHECK: = 13
// CHECK: = 18
// CHECK: = 1e
// CHECK: = 16
// CHECK: = e
// CHECK: = 3

// An inactive lane is read only on request.
  given 99, 99, 99, 99, 99
  s_mov_b32 exec_lo, 1
  v_mov_b32 v10, v20 row_xmask:2
  v_mov_b32 v11, v20 row_xmask:2 fi:1
  v_permlane16_b32 v12, v20, s10, s11
  v_permlane16_b32 v13, v20, s10, s11 op_sel:[1,0]
  v_permlane16_b32 v14, v20, s10, s11 op_sel:[0,1]
  s_mov_b32 exec_lo, -1
.irp register, v10, v11, v12, v13, v14
  pick \register, 0
.endr
// CHECK: = 63
// CHECK: = 2
// CHECK: = 63
// CHECK: = f
// CHECK: = 0

// Registers by number.
  given 10, 11, 12, 13
  s_mov_b32 m0, 2
  v_movrels_b32 v3, v10
  v_movreld_b32 v11, 7
  s_mov_b32 m0, 0x10003
  v_movrelsd_2_b32 v10, v10
  show v3, v13, v11
// CHECK: = c
// CHECK: = 7
// CHECK: = 7

// Modes, clocks, and scratch that needs no prologue.
  given 1
  s_denorm_mode 12
  v_add_f32 v3, v10, v10
  s_denorm_mode 15
  v_add_f32 v4, v10, v10
  s_sendmsg_rtn_b64 s[10:11], sendmsg(MSG_RTN_GET_REALTIME)
  s_getreg_b32 s12, hwreg(HW_REG_SHADER_CYCLES)
wait:
  s_getreg_b32 s13, hwreg(HW_REG_SHADER_CYCLES)
  s_cmp_eq_u32 s12, s13
  s_cbranch_scc1 wait
  s_mov_b32 s14, 8
  scratch_store_b32 off, v20, s14 offset:4
  s_mov_b64 s[10:11], src_private_base
  given 12, s11
  flat_load_b32 v5, v[10:11]
  show v3, v4
  pick v5, 6
// CHECK: = 0
// CHECK: = 2
// CHECK: = 6
  s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
  s_endpgm
// CHECK: done
