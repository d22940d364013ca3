// What gfx942 adds. The values follow from AMD's description of the MI300 instruction set, not from
// hardware.

// RUN: %{setup} && %{launcher} && %{assemble} -mcpu=gfx942
// RUN: offlink run ./launch test.co | FileCheck %s --match-full-lines --implicit-check-not='{{=.*}}'

#include "kernel.inc"

  given 0xc0000001, 1, -1, 0
  v_lshl_add_u64 v[4:5], v[10:11], 2, v[12:13]
  v_mov_b64 v[6:7], 1.0
  show v4, v5, v7
// CHECK: = 3
// CHECK: = 8
// CHECK: = 3ff00000

// Floats of eight bits: 1, -240 and the least denormal, then -1 and the largest.
  given 0x8001ff40, 0x7fc0
  v_cvt_pk_f32_fp8 v[4:5], v10
  v_cvt_f32_fp8 v6, v10 src0_sel:BYTE_2
  v_cvt_f32_fp8 v7, v10 src0_sel:BYTE_3
  v_cvt_pk_f32_bf8 v[8:9], v11
  show v4, v5, v6, v7, v8, v9
// CHECK: = 3f800000
// CHECK: = c3700000
// CHECK: = 3a800000
// CHECK: = 7fc00000
// CHECK: = bf800000
// CHECK: = 47600000

// Ties go to even, too much is a NaN, and there is no negative zero. Noise decides the last.
  given 1.0625, -1.1875, 250.0, 0x80000000, 0xaaaaaaaa, 0xaaaaaaaa, 0xaaaaaaaa, 0x70000000
  v_cvt_pk_fp8_f32 v14, v10, v11
  v_cvt_pk_fp8_f32 v15, v12, v13 op_sel:[0,0,1]
  v_cvt_sr_fp8_f32 v16, v10, v17 op_sel:[0,0,1,0]
  v_cvt_sr_fp8_f32 v16, v10, v13 op_sel:[0,0,0,1]
  show v14, v15, v16
// CHECK: = aaaac240
// CHECK: = 80aaaa
// CHECK: = aa4140aa

// Scratch needs no prologue, and packed atomics are new.
  given 0x40003f80, 0
  scratch_store_dword off, v10, off offset:8
  scratch_load_dword v3, v11, off offset:8
  v_lshlrev_b32 v4, 2, v0
  ds_write_b32 v4, v3
  ds_pk_add_bf16 v4, v3
  ds_read_b32 v5, v4
  show v5
// CHECK: = 40804000
  s_endpgm
// CHECK: done
