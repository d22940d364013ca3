// Memory instructions that compiled code seldom shows. The values follow from AMD's description of
// the MI200 instruction set, not from hardware.

// RUN: %{setup} && %{launcher} && %{assemble}
// RUN: offlink run ./launch test.co | FileCheck %s --match-full-lines --implicit-check-not='{{=.*}}'

#include "kernel.inc"

// Pairs, and parts of registers.
  given 0, 0x8182f3f4, 7, 0xaaaaaaaa, 0xaaaaaaaa
  ds_write2st64_b32 v10, v11, v12 offset0:1 offset1:2
  ds_read2_b32 v[4:5], v10 offset0:128 offset1:64
  ds_read_i8_d16_hi v13, v10 offset:256
  ds_read_u16_d16 v14, v10 offset:258
  ds_write_b8_d16_hi v10, v11 offset:513
  ds_read_i16 v6, v10 offset:512
  show v4, v5, v13, v14, v6
// CHECK: = 7
// CHECK: = 8182f3f4
// CHECK: = fff40000
// CHECK: = 8182
// CHECK: = ffff8207

// Lanes take their turns at an atomic in order.
  given 0, 2, 0x55
  ds_write_b32 v10, v10
  ds_inc_rtn_u32 v3, v10, v11
  ds_dec_rtn_u32 v4, v10, v11
  ds_cmpst_rtn_b32 v5, v10, v10, v12
  s_mov_b32 m0, 0
  ds_append v6
  ds_read_b32 v7, v10
  show v3, v4, v5, v6, v7
// CHECK: ={{( 0 1 2){21} 0}}
// CHECK: ={{( 1 0 2){21} 1}}
// CHECK: = 0{{(( 55){63})}}
// CHECK: = 55
// CHECK: = 95

// The global compare-and-swap takes its operands in the other order.
  given 0x8000, 0, 5, 0x77777777, -1
  global_atomic_cmpswap v3, v10, v[12:13], s[4:5] glc
  global_atomic_umax v10, v0, s[4:5]
  global_atomic_smax v10, v14, s[4:5]
  global_load_dword a0, v10, s[4:5]
  v_accvgpr_read_b32 v4, a0
  v_add_u32 v3, 1, v3
  show v3, v4
// CHECK: = 77777778{{(( 6){63})}}
// CHECK: = 3f

// A buffer resource of 8 bytes: beyond it, reads give zero and writes are dropped.
  s_add_u32 s12, s4, 0x9000
  s_addc_u32 s13, s5, 0
  s_mov_b32 s14, 8
  s_mov_b32 s15, 0x20000
  v_lshlrev_b32 v10, 2, v0
  v_add_u32 v11, 1, v0
  buffer_store_dword v11, v10, s[12:15], 0 offen
  buffer_load_dword v3, v10, s[12:15], 0 offen
  s_and_b32 s13, s13, 0xffff
  global_load_dword v4, v10, s[12:13]
  show v3, v4
// CHECK: = 1 2{{(( 0){62})}}
// CHECK: = 1 2{{(( 77777777){62})}}

// Each lane has its own scratch, whichever way it is reached. A scalar offset counts all lanes.
  s_add_u32 flat_scratch_lo, s6, s9
  s_addc_u32 flat_scratch_hi, s7, 0
  s_mov_b32 s12, 8 * 64
  buffer_store_dword v0, off, s[0:3], s12 offset:4
  s_mov_b64 s[10:11], src_private_base
  given 12, s11
  flat_load_dword v3, v[10:11]
  scratch_load_dword v4, v10, off
  show v3, v4
// CHECK: = 0 1 2 {{.*}} 3f
// CHECK: = 0 1 2 {{.*}} 3f
  s_endpgm
// CHECK: done
