// LDS, and the implicit inputs that callees read.

// RUN: %{setup}
#include "image.inc"

// RUN: %{sound} -DKERNEL='call uses_lds' -DLDS=32
// RUN: %{broken} -DKERNEL='call uses_lds' -DLDS=28 | %{says}=LDS
// LDS: unsound: kernel test: uses_lds needs 32 bytes of LDS, but the kernel has 28 [lds]
function uses_lds
  v_mov_b32 v2, 16
  ds_read_b64 v[0:1], v2 offset:8
  return

// In the kernel itself, this is how LDS that is sized at launch looks.
// RUN: %{sound} -DKERNEL=own_lds
.macro own_lds
  v_mov_b32 v2, 0
  ds_read_b32 v0, v2
.endm

// RUN: %{sound} -DLDS=65536
// RUN: %{broken} -DLDS=65540 | %{says}=CAPACITY
// CAPACITY: unsound: kernel test: it asks for 65540 bytes of LDS, and the hardware has 65536 [lds-limit]

#ifdef CODE
function reads
  CODE
  return
function forwards
  s_mov_b64 s[20:21], s[4:5]
  s_mov_b64 s[4:5], s[20:21]
  call reads
  return
#endif

.macro pass move:vararg
  \move
  call forwards
.endm

// DEFINE: %{dispatch} = -DKERNEL=pass -DCODE='s_load_dword s20, s[4:5], 4'
// RUN: %{sound} %{dispatch} -DFIELD='.amdhsa_user_sgpr_dispatch_ptr 1'
// RUN: %{broken} %{dispatch} | %{says}=DISPATCH
// DISPATCH: unsound: kernel test: {{.*}} reads the dispatch pointer, which the kernel does not enable [input]

// Copying an input, or merging it into a lane mask, is no use of it.
// RUN: %{sound} -DKERNEL=pass -DCODE='s_andn2_b64 s[12:13], s[12:13], exec'

// DEFINE: %{implicit} = -DCODE='s_load_dword s20, s[8:9], 4' -DFIELD='.amdhsa_user_sgpr_kernarg_segment_ptr 1'
// RUN: %{sound} %{implicit} -DKERNEL='pass s_add_u32 s8, s4, 16'
// RUN: %{broken} %{implicit} -DKERNEL=pass | %{says}=IMPLICIT
// IMPLICIT: unsound: kernel test: {{.*}} reads the implicit arguments, which the kernel does not pass [input]

// DEFINE: %{group} = -DCODE='s_mul_i32 s20, s13, 3' -DKERNEL='pass s_mov_b32 s13, s5'
// RUN: %{sound} %{group} -DFIELD='.amdhsa_system_sgpr_workgroup_id_y 1'
// RUN: %{broken} %{group} | %{says}=GROUP
// GROUP: unsound: kernel test: {{.*}} reads work-group ID y, which the kernel does not enable [input]

// DEFINE: %{item} = -DCODE='v_bfe_u32 v0, v31, 10, 10' -DKERNEL='pass v_mov_b32 v31, v0'
// RUN: %{sound} %{item} -DFIELD='.amdhsa_system_vgpr_workitem_id 1'
// RUN: %{broken} %{item} | %{says}=ITEM
// ITEM: unsound: kernel test: {{.*}} reads work-item ID y, which the kernel does not enable [input]
// RUN: %{broken} -DCODE='v_and_b32 v0, 0x3ff, v31' -DKERNEL=pass | %{says}=ITEMS
// ITEMS: unsound: kernel test: {{.*}} reads work-item ID x, which the kernel does not pass [input]

// RUN: %{sound} -DCODE='s_ashr_i32 s21, s15, 31' -DKERNEL='pass s_mov_b32 s15, 0'
// RUN: %{broken} -DCODE='s_ashr_i32 s21, s15, 31' -DKERNEL=pass | %{says}=KERNEL-ID
// KERNEL-ID: unsound: kernel test: {{.*}} reads the LDS kernel ID, which the kernel does not pass [input]

kernels
