// Which functions count for a call that cannot be followed. `test` makes such a call, and what
// `other` does with the address of `heavy` decides.

// RUN: %{setup}
// DEFINE: %{calls} = -DDYNAMIC=1 -DKERNEL=call_unknown
#include "image.inc"

function heavy
  v_mov_b32 v39, 0
  return

.macro call_unknown
  s_load_dwordx2 s[16:17], s[4:5], 0
  call_pointer
.endm

.macro take target
  address \target
  v_pk_mov_b32 v[0:1], s[16:17], s[16:17] op_sel:[0,1]
.endm

// RUN: %{sound} %{calls}
// RUN: %{sound} %{calls} -DOTHER=store_in_lds
.macro store_in_lds
  take heavy
  ds_write_b64 v2, v[0:1]
.endm

// RUN: %{broken} -DDYNAMIC=1 -DKERNEL=store_and_call | %{says}=TAKEN
// TAKEN: unsound: kernel test: heavy, whose address it takes, needs 40 VGPRs, but the kernel has 32 [vgprs]
.macro store_and_call
  store_in_lds
  call_unknown
.endm

// RUN: %{sound} -DOTHER=publish
// RUN: %{sound} %{calls} -DOTHER=publish -DVGPRS=40
// RUN: %{broken} %{calls} -DOTHER=publish | %{says}=ESCAPED
// ESCAPED: unsound: kernel test: heavy, which it can call through a pointer, needs 40 VGPRs, but the kernel has 32 [vgprs]
.macro publish
  take heavy
  global_store_dwordx2 v[2:3], v[0:1], off
.endm

// RUN: %{broken} -DDYNAMIC=1 -DKERNEL=run_task -DOTHER=publish | %{says}=UNPROVEN
function _omp_task_entry
  return
.macro make_task
  take _omp_task_entry
  global_store_dwordx2 v[2:3], v[0:1], off
.endm
.macro run_task
  make_task
  call_unknown
.endm

// The workers of an OpenMP kernel without regions still have such a call.
// RUN: %{broken} -DDYNAMIC=1 -DKERNEL=call_from_lds -DOTHER=publish | %{says}=UNPROVEN
// UNPROVEN: unproven: kernel test: heavy, which it can call through a pointer, needs 40 VGPRs, but the kernel has 32 [vgprs]
.macro call_from_lds
  ds_read_b64 v[0:1], v2
  v_readfirstlane_b32 s16, v0
  v_readfirstlane_b32 s17, v1
  call_pointer
.endm

// RUN: %{sound} %{calls} -DOTHER='pass_to ignores'
// RUN: %{broken} %{calls} -DOTHER='pass_to publishes' | %{says}=ESCAPED
.macro pass_to callee
  take heavy
  call \callee
.endm
function ignores
  return
function publishes
  flat_store_dwordx2 v[2:3], v[0:1]
  return

#ifdef RETURNED
// RUN: %{broken} %{calls} -DRETURNED | %{says}=ESCAPED
function returns_address
  take heavy
  return
#endif

// RUN: %{broken} %{calls} -DOTHER=copy_byte | %{says}=ESCAPED
.macro copy_byte
  address table
  global_load_dword v1, v0, s[16:17]
  v_lshrrev_b32 v1, 8, v1
  global_store_byte v[2:3], v1, off
.endm

// RUN: %{broken} %{calls} -DWRITABLE | %{says}=ESCAPED
// RUN: %{broken} %{calls} -DEXPORTED | %{says}=ESCAPED
#ifdef WRITABLE
.data
#else
.section .data.rel.ro, "aw"
#endif
#ifdef EXPORTED
.globl table
#endif
object table, 8
  .quad heavy

// Another kernel's private table does not escape by being called.
// RUN: %{broken} %{calls} -DOTHER=call_table | %{says}=PRIVATE
// PRIVATE: unsound: kernel other: heavy needs 40 VGPRs, but the kernel has 8 [vgprs]
.macro call_table
  s_mov_b32 s32, 0
  address table
  s_load_dwordx2 s[16:17], s[16:17], s8
  call_pointer
.endm

// RUN: %{broken} %{calls} -DOTHER=keep_on_stack | %{says}=LOST
// LOST: unproven: kernel test: heavy, whose address may reach it, needs 40 VGPRs, but the kernel has 32 [vgprs]
.macro keep_on_stack
  take heavy
  buffer_store_dword v0, v2, s[0:3], 0 offen
.endm

// RUN: %{broken} -DKERNEL=call_unknown | %{says}=OUTSIDE
// OUTSIDE: unsound: kernel test: it calls code outside the image, but the kernel has no dynamic stack [dynamic-stack]

kernels
