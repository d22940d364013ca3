// The frame of a kernel `test(unsigned *shown)`, whose body follows the inclusion of this file.
// s[0:3] is the scratch resource, s[4:5] points to the output, s8 is the workgroup, s9 the wave's
// scratch offset and v0 the work-item. v1 and v2 belong to the macros. Only gfx90a has the
// resource and the offset. On the others, s2 is the workgroup.

#ifndef VGPRS
#define VGPRS 64
#endif
#ifndef AGPRS
#define AGPRS 32
#endif
#ifndef SGPRS
#define SGPRS 40
#endif
#ifndef LDS
#define LDS 1024
#endif
#ifndef LDS_IN_METADATA
#define LDS_IN_METADATA LDS
#endif
#ifndef SCRATCH
#define SCRATCH 64
#endif
#ifndef WAVE_OFFSET
#define WAVE_OFFSET 1
#endif
#ifndef WGP_MODE
#define WGP_MODE 1
#endif
#ifndef WAVE
#define WAVE 64
#endif

.macro show registers:vararg
.irp register, \registers
  v_mov_b32 v2, \register
  global_store_dword v1, v2, s[4:5]
  v_add_u32 v1, 256, v1
.endr
.endm

// Shows what some lanes of a register hold. It uses s30.
.macro pick register, lanes:vararg
.irp lane, \lanes
  v_readlane_b32 s30, \register, \lane
  show s30
.endr
.endm

// Gives v10, v11 and so on the values listed.
.macro given values:vararg
  .set next, 10
.irp value, \values
  v_mov_b32 v[next], \value
  .set next, next + 1
.endr
.endm

.rodata
.p2align 6
.amdhsa_kernel test
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
#ifdef __gfx90a__
  .amdhsa_user_sgpr_private_segment_buffer 1
  .amdhsa_user_sgpr_flat_scratch_init 1
  .amdhsa_system_sgpr_private_segment_wavefront_offset WAVE_OFFSET
#else
  .amdhsa_enable_private_segment WAVE_OFFSET
#endif
  .amdhsa_group_segment_fixed_size LDS
  .amdhsa_private_segment_fixed_size SCRATCH
#ifdef __GFX11__
  .amdhsa_wavefront_size32 WAVE == 32 && 1
  .amdhsa_workgroup_processor_mode WGP_MODE
  .amdhsa_next_free_vgpr VGPRS
#else
  .amdhsa_next_free_vgpr VGPRS + AGPRS
  .amdhsa_accum_offset VGPRS
#endif
  .amdhsa_next_free_sgpr SGPRS - 6
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - { .name: test, .symbol: test.kd, .wavefront_size: WAVE, .max_flat_workgroup_size: 1024,
      .group_segment_fixed_size: LDS_IN_METADATA, .private_segment_fixed_size: SCRATCH,
      .sgpr_count: SGPRS, .vgpr_count: VGPRS, .kernarg_segment_align: 8, .kernarg_segment_size: 16,
      .args: [{ .offset: 0, .size: 8, .value_kind: global_buffer }] }
.end_amdgpu_metadata

.text
.globl test
.p2align 8
.type test, @function
test:
#ifdef __gfx90a__
  s_add_u32 s0, s0, s9
  s_addc_u32 s1, s1, 0
  s_load_dwordx2 s[4:5], s[4:5], 0
#else
  s_load_dwordx2 s[4:5], s[0:1], 0
#endif
  v_lshlrev_b32 v1, 2, v0
