// Each deliberately wrong image trips its check, which names the kernel and the instruction. The
// same code with an honest descriptor, or one step inside the limit, runs.

// RUN: %{setup} && %{launcher}
// DEFINE: %{passes} = offlink run ./launch test.co 128 | FileCheck %s --check-prefix=FINE
// DEFINE: %{trips} = not offlink run ./launch test.co 128 2>&1 | FileCheck %s --check-prefix
// FINE: done

#include "kernel.inc"

#ifdef CODE
  CODE
#endif

// RUN: %{assemble} -DVGPRS=32 -DCODE='v_mov_b32 v31, 0' && %{passes}
// RUN: %{assemble} -DVGPRS=32 -DCODE='v_lshlrev_b64 v[32:33], 0, 0' && %{trips}=VGPR
// VGPR:      offlink run: error: kernel 'test': register v33 is beyond the descriptor's 32 VGPRs
// VGPR-NEXT:   instruction 'v_lshlrev_b64 v[32:33], 0, 0' at test+0x14
// VGPR-NEXT:   in wave 0 of workgroup (0, 0, 0)
// VGPR-NOT:  done

// RUN: %{assemble} -DAGPRS=8 -DCODE='v_accvgpr_write_b32 a7, 0' && %{passes}
// RUN: %{assemble} -DAGPRS=8 -DCODE='v_accvgpr_write_b32 a8, 0' && %{trips}=AGPR
// AGPR:      kernel 'test': register a8 is beyond the descriptor's 8 AGPRs
// AGPR-NEXT: 'v_accvgpr_write_b32 a8, 0'

// RUN: %{assemble} -DSGPRS=24 -DCODE='s_mov_b32 s23, 0' && %{passes}
// RUN: %{assemble} -DSGPRS=24 -DCODE='s_mov_b32 s24, 0' && %{trips}=SGPR
// SGPR:      kernel 'test': register s24 is beyond the descriptor's 24 SGPRs
// SGPR-NEXT: 's_mov_b32 s24, 0'

// RUN: %{assemble} -DSGPRS=24 -DCODE='s_mov_b64 vcc, s[20:21]' && %{passes}
// RUN: %{assemble} -DSGPRS=24 -DCODE='s_mov_b64 vcc, s[22:23]' && %{trips}=VCC
// VCC:      kernel 'test': register s23 is beyond the descriptor's 24 SGPRs, of which {{.*}} take 2
// VCC-NEXT: 's_mov_b64 vcc, s[22:23]'

// Each of the four SIMDs has 512 registers for its waves.
// RUN: %{assemble} -DVGPRS=96 -DAGPRS=32 && offlink run ./launch test.co 1024 | grep -x done
// RUN: %{assemble} -DVGPRS=96 -DAGPRS=40 && offlink run ./launch test.co 768 | grep -x done
// RUN: not offlink run ./launch test.co 769 2>&1 | FileCheck %s --check-prefix=CROWDED
// CROWDED: kernel 'test': the registers of a workgroup of 769 do not fit a compute unit

#ifdef INDEX
  s_set_gpr_idx_on INDEX, gpr_idx(DST)
  v_mov_b32 v10, 0
  s_set_gpr_idx_off
#endif
// RUN: %{assemble} -DINDEX=53 && %{passes}
// RUN: %{assemble} -DINDEX=54 && %{trips}=INDEXED
// INDEXED: kernel 'test': indexed register v64 is beyond

// RUN: %{assemble} -DLDS=512 -DCODE='ds_write_b32 v1, v0' && %{passes}
// RUN: %{assemble} -DLDS=508 -DLDS_IN_METADATA=512 -DCODE='ds_write_b32 v1, v0' && %{trips}=LDS
// RUN: %{assemble} -DLDS=512 -DLDS_IN_METADATA=508 -DCODE='ds_write_b32 v1, v0' && %{trips}=LDS
// LDS:      kernel 'test': LDS write of 4 bytes at offset 508 is beyond the 508 bytes declared
// LDS-NEXT: 'ds_write_b32 v1, v0'
// LDS-NEXT: in wave 1 of workgroup (0, 0, 0)

// DEFINE: %{spill} = -DCODE='buffer_store_dword v0, off, s[0:3], 0 offset:60'
// RUN: %{assemble} %{spill} && %{passes}
// RUN: %{assemble} %{spill} -DSCRATCH=60 && %{trips}=SCRATCH
// SCRATCH:      kernel 'test': scratch write of 4 bytes at offset 60 is beyond the 60 bytes declared
// SCRATCH-NEXT: 'buffer_store_dword v0, off, s[0:3], 0 offset:60'
// RUN: %{assemble} %{spill} -DWAVE_OFFSET=0 && %{trips}=RESOURCE
// RESOURCE:      kernel 'test': scratch access through a buffer resource that the kernel did not set
// RESOURCE-NEXT: 'buffer_store_dword

#ifdef APERTURE
#ifndef NO_FLAT_SCRATCH
  s_add_u32 flat_scratch_lo, s6, s9
  s_addc_u32 flat_scratch_hi, s7, 0
#endif
  s_mov_b64 s[10:11], APERTURE
  given 60, s11
  flat_load_dword v3, v[10:11]
#endif
// RUN: %{assemble} -DAPERTURE=src_private_base && %{passes}
// RUN: %{assemble} -DAPERTURE=src_private_base -DSCRATCH=60 && %{trips}=FLAT -DSPACE=scratch
// RUN: %{assemble} -DAPERTURE=src_shared_base -DLDS=60 && %{trips}=FLAT -DSPACE=LDS
// FLAT:      kernel 'test': [[SPACE]] read of 4 bytes at offset 60 is beyond the 60 bytes declared
// FLAT-NEXT: 'flat_load_dword v3, v[10:11]'
// RUN: %{assemble} -DAPERTURE=src_private_base -DNO_FLAT_SCRATCH && %{trips}=FLAT-SCRATCH
// FLAT-SCRATCH: kernel 'test': scratch access through a flat_scratch register that the kernel did not

#ifdef OFFSET
  given OFFSET
  global_store_dword v10, v0, s[4:5]
#endif
// RUN: %{assemble} -DOFFSET=65532 && %{passes}
// RUN: %{assemble} -DOFFSET=65536 && %{trips}=GLOBAL
// RUN: %{assemble} -DOFFSET=65534 && %{trips}=GLOBAL
// GLOBAL:      kernel 'test': global write of 4 bytes at 0x{{.*}} outside {{any|its}} allocation
// GLOBAL-NEXT: 'global_store_dword v10, v0, s[4:5]'

// RUN: %{assemble} -DCODE='s_load_dword s10, s[20:21], 0' && %{trips}=UNSET
// UNSET:      kernel 'test': global read {{.*}} an input that the kernel does not ask for
// UNSET-NEXT: 's_load_dword s10, s[20:21], 0x0'

#ifdef OWN_CODE
  s_getpc_b64 s[10:11]
  global_store_dword v1, v0, s[10:11]
#endif
// RUN: %{assemble} -DOWN_CODE && %{trips}=READ-ONLY
// READ-ONLY: kernel 'test': global write of 4 bytes at {{.*}} is in a read-only segment

// RUN: %{assemble} -DCODE='s_swappc_b64 s[10:11], s[4:5]' && %{trips}=JUMP
// JUMP:      kernel 'test': jump to 0x{{.*}}, which is outside the image's code
// JUMP-NEXT: 's_swappc_b64 s[10:11], s[4:5]'

// The second wave waits for a flag that the first sets before its barrier, or after it.
#ifdef FLAG_COMES
  given 0, 1
  v_cmp_gt_u32 vcc, 64, v0
  s_cbranch_vccz .Lpoll
.if FLAG_COMES
  ds_write_b32 v10, v11
.endif
  s_barrier
  ds_write_b32 v10, v11
  s_endpgm
.Lpoll:
  ds_read_b32 v12, v10
  v_cmp_eq_u32 vcc, 1, v12
  s_cbranch_vccz .Lpoll
#endif
// RUN: %{assemble} -DFLAG_COMES=1 && %{passes}
// RUN: %{assemble} -DFLAG_COMES=0 && %{trips}=BARRIER
// BARRIER:      kernel 'test': deadlocked barrier: wave 1 never arrives, and loops around '{{.*}}' at
// BARRIER-NEXT: instruction 's_barrier' at test+
// BARRIER-NEXT: in wave 0 of

// What a wave writes to its own stack cannot end a wait.
#ifdef SPIN
.Lspin:
  buffer_store_dword v0, off, s[0:3], 0
  buffer_store_dword v1, off, s[0:3], 0
  s_branch .Lspin
#endif
// RUN: %{assemble} -DSPIN && %{trips}=LOOP
// LOOP: kernel 'test': deadlock: every wave loops without changing anything

// A wave that computes for long while another waits is no deadlock.
#ifdef LONG_WAIT
  v_cmp_gt_u32 vcc, 64, v0
  s_cbranch_vccz .Lmeet
  s_mov_b32 s10, 3000000
.Lcount:
  s_sub_u32 s10, s10, 1
  s_cbranch_scc0 .Lcount
.Lmeet:
  s_barrier
#endif
// RUN: %{assemble} -DLONG_WAIT && %{passes}

// RUN: %{assemble} -DCODE='s_trap 2' && %{trips}=TRAP
// TRAP: kernel 'test': the kernel trapped

// RUN: %{assemble} -DCODE='v_cubeid_f32 v3, v0, v0, v0' && %{trips}=UNKNOWN -DTEXT=v_cubeid_f32
// RUN: %{assemble} -DCODE='buffer_load_dword off, s[0:3], 0 lds' && %{trips}=UNKNOWN -DTEXT=buffer_load
// RUN: %{assemble} -DCODE='.long 0xffffffff' && %{trips}=UNKNOWN -DTEXT='.long 0xffffffff'
// UNKNOWN:      kernel 'test': unknown instruction
// UNKNOWN-NEXT: instruction '[[TEXT]]

  s_endpgm
