// The checks know each processor's registers and its way of setting up scratch.

// RUN: %{setup} && %{launcher}
// DEFINE: %{rdna} = %{assemble} -mcpu=gfx1100 -DWAVE=32
// DEFINE: %{fails} = not offlink run ./launch test.co 1024 2>&1 | FileCheck %s --check-prefix
// DEFINE: %{runs} = offlink run ./launch test.co 1024 | grep -x done

#include "kernel.inc"
.macro indexed
  s_mov_b32 m0, 60
  v_movreld_b32 v10, 0
.endm
  BODY
  s_endpgm

// A wave of 32 is given registers in eights, and one of 64 in fours.
// RUN: %{rdna} -DVGPRS=10 -DBODY='v_mov_b32 v15, 0' && %{runs}
// RUN: %{rdna} -DVGPRS=10 -DBODY='v_dual_mov_b32 v3, 0 :: v_dual_mov_b32 v16, 0' && %{fails}=EIGHTS
// EIGHTS: register v16 is beyond the descriptor's 16 VGPRs
// RUN: %{rdna} -mwavefrontsize64 -UWAVE -DVGPRS=10 -DBODY='v_mov_b32 v12, 0' && %{fails}=FOURS
// FOURS: register v12 is beyond the descriptor's 12 VGPRs
// RUN: %{rdna} -DBODY=indexed && %{fails}=INDEXED
// INDEXED: indexed register v70 is beyond the descriptor's count

// 32 waves share four SIMDs of 1536 registers, or two.
// RUN: %{rdna} -DBODY= -DVGPRS=192 && %{runs}
// RUN: %{rdna} -DBODY= -DVGPRS=193 && %{fails}=FIT
// RUN: %{rdna} -DBODY= -DVGPRS=96 -DWGP_MODE=0 && %{runs}
// RUN: %{rdna} -DBODY= -DVGPRS=97 -DWGP_MODE=0 && %{fails}=FIT
// FIT: the registers of a workgroup of 1024 do not fit

// RUN: %{rdna} -DBODY='scratch_load_b32 v3, off, off' -DWAVE_OFFSET=0 && %{fails}=SCRATCH
// RUN: %{assemble} -mcpu=gfx942 -DBODY='scratch_load_dword v3, off, off' -DWAVE_OFFSET=0
// RUN: %{fails}=SCRATCH
// SCRATCH: scratch access by a kernel whose descriptor does not enable scratch

// RUN: %{rdna} -DBODY='s_sendmsg_rtn_b32 s0, sendmsg(MSG_RTN_GET_TMA)' && %{fails}=UNKNOWN
// UNKNOWN: unknown instruction
