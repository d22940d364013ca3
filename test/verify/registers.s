// A kernel needs the registers of its own code and of its callees, and they must let its largest
// work-group fit.

// RUN: %{setup}
#include "image.inc"

#ifdef CODE
function callee
  CODE
  return
#endif

// RUN: %{sound} -DKERNEL='v_mov_b32 v31, 0'
// RUN: %{broken} -DKERNEL='v_lshlrev_b64 v[32:33], 0, 0' | %{says}=OWN
// OWN: test.co: gfx90a: unsound: kernel test: it needs 34 VGPRs, but the kernel has 32 [vgprs]

// RUN: %{sound} -DKERNEL='call callee' -DCODE='v_mov_b32 v39, 0' -DVGPRS=40
// RUN: %{broken} -DKERNEL='call callee' -DCODE='v_mov_b32 v39, 0' | %{says}=VGPRS
// RUN: CPU=gfx1100 %{broken} -DKERNEL='call callee' -DCODE='v_mov_b32 v39, 0' | %{says}=VGPRS
// VGPRS: unsound: kernel test: callee needs 40 VGPRs, but the kernel has 32 [vgprs]

// A function that nothing reaches needs nothing.
// RUN: %{sound} -DCODE='v_mov_b32 v39, 0'

// RUN: %{sound} -DKERNEL='call callee' -DCODE='v_accvgpr_write_b32 a7, 0' -DAGPRS=8
// RUN: %{broken} -DKERNEL='call callee' -DCODE='v_accvgpr_write_b32 a8, 0' -DAGPRS=8 | %{says}=AGPRS
// AGPRS: unsound: kernel test: callee needs 9 AGPRs, but the kernel has 8 [agprs]

// The assembler adds four for XNACK_MASK. VCC takes two.
// RUN: %{sound} -DKERNEL='call callee' -DCODE='s_mov_b32 s47, 0' -DSGPRS=44
// RUN: %{broken} -DKERNEL='call callee' -DCODE='s_mov_b32 s47, vcc_lo' -DSGPRS=44 | %{says}=SGPRS
// SGPRS: unsound: kernel test: callee needs 50 SGPRs, but the kernel has 48 [sgprs]

// RUN: %{sound} -DVGPRS=128 -DWORK_ITEMS=1024
// RUN: %{broken} -DVGPRS=128 -DAGPRS=8 -DWORK_ITEMS=1024 | %{says}=GROUP
// GROUP: unsound: kernel test: it allows 1024 work-items, but with 136 vector registers only 768 fit a compute unit [work-group]

kernels
