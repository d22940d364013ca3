// An image with the kernels `test` and `other`, whose descriptors and code the flags decide.
// KERNEL and OTHER are their code. A test ends with `kernels`, after the macros that those name.

#ifndef VGPRS
#define VGPRS 32
#endif
#ifndef AGPRS
#define AGPRS 0
#endif
#ifndef SGPRS
#define SGPRS 40
#endif
#ifndef STACK
#define STACK 0
#endif
#ifndef DYNAMIC
#define DYNAMIC 0
#endif
#ifndef SCRATCH
#define SCRATCH (STACK + DYNAMIC > 0)
#endif
#ifndef LDS
#define LDS 0
#endif
#ifndef WORK_ITEMS
#define WORK_ITEMS 256
#endif
#ifndef STATED_STACK
#define STATED_STACK STACK
#endif
#ifndef STATED_LDS
#define STATED_LDS LDS
#endif
#ifndef STATED_NAME
#define STATED_NAME test.kd
#endif
#ifndef BUFFER
#define BUFFER 1
#endif
#ifndef FIELD
#define FIELD
#endif
#ifndef KERNEL
#define KERNEL
#endif
#ifndef OTHER
#define OTHER
#endif
#ifndef ALIGNMENT
#define ALIGNMENT .p2align 8
#endif
#if DYNAMIC
#define STATED_DYNAMIC true
#else
#define STATED_DYNAMIC false
#endif
#if defined(__GFX9__)
#define WAVE 64
#else
#define WAVE 32
#endif

.macro function name
  .text
  .p2align 2
  .type \name, @function
\name:
.endm

.macro return
  s_setpc_b64 s[30:31]
.endm

// Puts an address into s[16:17].
.macro address target, relocation=rel32
  s_getpc_b64 s[16:17]
  s_add_u32 s16, s16, \target@\relocation@lo+4
  s_addc_u32 s17, s17, \target@\relocation@hi+12
.endm

.macro call_pointer
  s_swappc_b64 s[30:31], s[16:17]
.endm

.macro call target
  address \target
  call_pointer
.endm

.macro object name, size
  .p2align 3
  .type \name, @object
  .size \name, \size
\name:
.endm

.macro kernel name
  .globl \name
  .protected \name
  function \name
.endm

.macro kernels
  .text
  .p2align 8
  kernel other
  OTHER
  s_endpgm

  ALIGNMENT
  kernel test
#ifndef NO_STACK_POINTER
  s_mov_b32 s32, 0
#endif
  KERNEL
  s_endpgm

  .rodata
  .p2align 6
  .amdhsa_kernel test
    .amdhsa_next_free_vgpr VGPRS + AGPRS
    .amdhsa_next_free_sgpr SGPRS
    .amdhsa_private_segment_fixed_size STACK
    .amdhsa_group_segment_fixed_size LDS
    .amdhsa_uses_dynamic_stack DYNAMIC
    .amdhsa_reserve_vcc 0
#if defined(__GFX9__)
    .amdhsa_accum_offset VGPRS
    .amdhsa_reserve_flat_scratch 0
    .amdhsa_user_sgpr_private_segment_buffer BUFFER
    .amdhsa_system_sgpr_private_segment_wavefront_offset SCRATCH & 1
#else
    .amdhsa_enable_private_segment SCRATCH & 1
    .amdhsa_wavefront_size32 1
#endif
    FIELD
  .end_amdhsa_kernel
  .amdhsa_kernel other
    .amdhsa_next_free_vgpr 8
    .amdhsa_next_free_sgpr 40
#if defined(__GFX9__)
    .amdhsa_accum_offset 8
    .amdhsa_user_sgpr_private_segment_buffer 1
#else
    .amdhsa_wavefront_size32 1
#endif
  .end_amdhsa_kernel
.endm

#define COMMON .kernarg_segment_size: 0, .kernarg_segment_align: 4, .wavefront_size: WAVE, \
               .sgpr_count: 0, .vgpr_count: 0
#define TEST { .name: test, .symbol: STATED_NAME, .private_segment_fixed_size: STATED_STACK, \
               .group_segment_fixed_size: STATED_LDS, .uses_dynamic_stack: STATED_DYNAMIC, \
               .max_flat_workgroup_size: WORK_ITEMS, COMMON }

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.target: TARGET
amdhsa.kernels:
  - TEST
#ifdef LISTED_TWICE
  - TEST
#endif
  - { .name: other, .symbol: other.kd, .private_segment_fixed_size: 0,
      .group_segment_fixed_size: 0, .max_flat_workgroup_size: 64, COMMON }
...
.end_amdgpu_metadata
