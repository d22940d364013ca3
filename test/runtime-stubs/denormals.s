// Half and double precision share a denormal mode, with one bit for inputs and one for results.

// RUN: %{setup} && %{launcher} && %{assemble}
// RUN: offlink run ./launch test.co | tr -d '=\n' | FileCheck %s

#include "kernel.inc"

// Shows, for f16, packed f16 and both words of f64: a negative denormal times a large number, then
// half of the negative normal number that is nearest to zero. Last comes a denormal of f32.
.macro try mode
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 4), \mode
  given 0x82008200, 0x84008400, 1, 0x80080000, 2, 0x80100000, 0x44004400, 0x38003800, 1
  v_mul_f16 v20, 4.0, v10
  v_pk_mul_f16 v21, v16, v10
  v_mul_f64 v[22:23], 4.0, v[12:13]
  v_mul_f16 v24, 0.5, v11
  v_pk_mul_f16 v25, v17, v11
  v_mul_f64 v[26:27], 0.5, v[14:15]
  v_add_f32 v28, v18, v18
  show v20, v21, v22, v23, v24, v25, v26, v27, v28
.endm

  try 0xf
// CHECK:      8800 88008800 2 80200000 8200 82008200 1 80080000 2
  try 0xb
// CHECK-SAME: 8000 80008000 0 80000000 8200 82008200 1 80080000 2
  try 0x7
// CHECK-SAME: 8800 88008800 2 80200000 8000 80008000 0 80000000 2
  try 0x3
// CHECK-SAME: 8000 80008000 0 80000000 8000 80008000 0 80000000 2
  try 0xc
// CHECK-SAME: 8800 88008800 2 80200000 8200 82008200 1 80080000 0done
  s_endpgm
