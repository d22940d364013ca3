// Vector encodings and modifiers. The values follow from AMD's description of the MI200 instruction
// set, not from hardware.

// RUN: %{setup} && %{launcher} && %{assemble}
// RUN: offlink run ./launch test.co | FileCheck %s --match-full-lines --implicit-check-not='{{=.*}}'

#include "kernel.inc"

// SDWA.
  given 0x1122f344, 0x00010002, 0xaaaaaaaa, 0xaaaaaaaa, 0xaaaaaaaa
  v_add_u32_sdwa v3, sext(v10), v11 src0_sel:BYTE_1 src1_sel:WORD_1
  v_mov_b32_sdwa v12, v10 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_3
  v_mov_b32_sdwa v13, v10 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_1
  v_mov_b32_sdwa v14, v10 dst_sel:WORD_1 dst_unused:UNUSED_PAD
  show v3, v12, v13, v14
// CHECK: = fffffff4
// CHECK: = aa11aaaa
// CHECK: = fffff300
// CHECK: = f3440000

// Input and output modifiers, and saturation.
  given -3.0, 0.25, 0xfffffff0, 0x7ffffff0
  v_add_f32 v3, |v10|, -v11 mul:2
  v_add_f32 v4, |v10|, v11 clamp
  v_add_u32 v5, v12, 32 clamp
  v_sub_u32 v6, 1, v12 clamp
  v_add_i32 v7, v13, 32 clamp
  show v3, v4, v5, v6, v7
// CHECK: = 40b00000
// CHECK: = 3f800000
// CHECK: = ffffffff
// CHECK: = 0
// CHECK: = 7fffffff

// Halves: 1 and 2 in v10, 3 and 4 in v11. Old instructions clear the upper half and new ones keep it.
  given 0x40003c00, 0x44004200, 0xaaaaaaaa, 0xaaaaaaaa, 0xaaaaaaaa, 0xaaaaaaaa
  v_add_f16 v12, v10, v11
  v_fma_f16 v13, v10, v11, 1.0 op_sel:[1,0,0,0]
  v_fma_f16 v14, v10, v11, 1.0 op_sel:[0,1,0,1]
  v_fma_mixhi_f16 v15, v10, -v11, 1.0 op_sel:[1,1,0] op_sel_hi:[1,1,0]
  v_pk_mul_f16 v3, v10, v11 op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[1,0]
  v_pk_add_f16 v4, v10, 1.0 op_sel_hi:[1,0]
  v_dot2_f32_f16 v5, v10, v11, 1.0
  v_pk_fmac_f16 v11, v10, v10
  show v12, v13, v14, v15, v3, v4, v5, v11
// CHECK: = 4400
// CHECK: = aaaa4700
// CHECK: = 4500aaaa
// CHECK: = c700aaaa
// CHECK: = c4004600
// CHECK: = 42004000
// CHECK: = 41400000
// CHECK: = 48004400

// Packed singles.
  given 1.0, 2.0, 4.0, 0.5
  v_pk_add_f32 v[4:5], v[10:11], v[12:13] op_sel:[1,0] op_sel_hi:[0,1] neg_lo:[0,1]
  v_pk_mov_b32 v[6:7], v[10:11], v[12:13] op_sel:[1,0]
  show v4, v5, v6, v7
// CHECK: = c0000000
// CHECK: = 3fc00000
// CHECK: = 40000000
// CHECK: = 40800000

// Bytes and words.
  given 0x80223344, 0x55667788, 0x0d0b0500, 0x01ff0203
  v_perm_b32 v3, v10, v11, v12
  v_alignbyte_b32 v4, v10, v11, 1
  v_dot4_i32_i8 v5, v13, v13, 1
  v_sad_u8 v6, v13, 0, 1
  v_lerp_u8 v7, v13, 0, 1
  v_cvt_pk_i16_i32 v8, v10, 5
  show v3, v4, v5, v6, v7, v8
// CHECK: = ffff3388
// CHECK: = 44556677
// CHECK: = 10
// CHECK: = 106
// CHECK: = 7f0102
// CHECK: = 58000

// NaNs, signed zeros and conversions out of range.
  given 0x7fc00000, 0x80000000, 0x4f800000, 0x477ff000
  v_min_f32 v3, 2.0, v10
  v_min_f32 v4, 0, v11
  v_cvt_i32_f32 v5, v10
  v_cvt_i32_f32 v6, v12
  v_cvt_u32_f32 v7, -1.0
  v_cvt_pkrtz_f16_f32 v8, v13, -1.0
  v_mul_legacy_f32 v9, 0, v10
  show v3, v4, v5, v6, v7, v8, v9
// CHECK: = 40000000
// CHECK: = 80000000
// CHECK: = 0
// CHECK: = 7fffffff
// CHECK: = 0
// CHECK: = bc007bff
// CHECK: = 0

// The MODE register: rounding upward, then flushing denormals.
  given 1
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), 0xf1
  v_add_f32 v3, 1.0, v10
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), 0xc0
  v_add_f32 v4, v10, v10
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), 0xf0
  v_add_f32 v5, v10, v10
  v_add_f32 v6, 1.0, v10
  s_getreg_b32 s10, hwreg(HW_REG_MODE, 4, 2)
  show v3, v4, v5, v6, s10
// CHECK: = 3f800001
// CHECK: = 0
// CHECK: = 2
// CHECK: = 3f800000
// CHECK: = 3

// EXEC limits writes and comparisons, but not reads of one lane.
  given 7
#if __clang_major__ == 21 // Its disassembler refuses the long form, which no compiler emits.
  v_cmpx_gt_u32 vcc, 3, v0
  s_mov_b64 s[10:11], vcc
#else
  v_cmpx_gt_u32 s[10:11], 3, v0
#endif
  v_mov_b32 v10, 1
  v_cmp_ne_u32 vcc, 1, v0
  v_readlane_b32 s12, v0, 40
  s_mov_b64 exec, -1
  show s10, vcc_lo, vcc_hi, s12, v10
// CHECK: = 7
// CHECK: = 5
// CHECK: = 0
// CHECK: = 28
// CHECK: = 1 1 1{{(( 7){61})}}

// DPP.
  given 0xee, 0xee, 0xee, 0xee, 0xee, 0xee
  v_mov_b32_dpp v10, v0 quad_perm:[3,0,0,1]
  v_mov_b32_dpp v11, v0 row_shr:14
  v_mov_b32_dpp v12, v0 row_shl:14 bound_ctrl:0
  v_mov_b32_dpp v13, v0 row_bcast:15 row_mask:0xa
  v_add_u32_dpp v14, v0, v0 row_mirror bank_mask:0x7
  v_mov_b32_dpp v15, v0 wave_ror:1
  show v10, v11, v12, v13, v14, v15
// CHECK: = 3 0 0 1 7 4 4 5 {{.*}} 3f 3c 3c 3d
// CHECK: ={{( ee){14} 0 1( ee){14} 10 11 .*}} ee 30 31
// CHECK: = e f{{( 0){14} 1e 1f .*}} 0
// CHECK: ={{(( ee){16}( f){16}( ee){16}( 2f){16})}}
// CHECK: ={{( f){12}( ee){4}( 2f){12} .*}} ee
// CHECK: = 3f 0 1 2 {{.*}} 3e

// Other ways across lanes.
  v_lshlrev_b32 v10, 2, v0
  ds_bpermute_b32 v3, v10, v0 offset:8
  ds_permute_b32 v4, v10, v0 offset:8
  ds_swizzle_b32 v5, v0 offset:swizzle(SWAP, 2)
  v_mbcnt_hi_u32_b32 v6, 5, 1
  show v3, v4, v5, v6
// CHECK: = 2 3 4 {{.*}} 3f 0 1
// CHECK: = 3e 3f 0 1 {{.*}} 3d
// CHECK: = 2 3 0 1 6 7 4 5 {{.*}} 3c 3d
// CHECK: ={{(( 1){33} 2 2( 3){29})}}

// Indexed and accumulation registers.
  given 1, 2, 3
  s_set_gpr_idx_on 2, gpr_idx(SRC0)
  v_mov_b32 v3, v10
  s_set_gpr_idx_off
  v_accvgpr_write_b32 a10, 9
  v_accvgpr_mov_b32 a11, a10
  v_accvgpr_read_b32 v4, a11
  v_swap_b32 v10, v11
  show v3, v4, v10
// CHECK: = 3
// CHECK: = 9
// CHECK: = 2
  s_endpgm
// CHECK: done
