// Each way of reaching `heavy` is followed: the image is sound with 40 VGPRs and unsound with 32.
// Had a call not been followed, `light` could not be told from it.

// RUN: %{setup}
// DEFINE: %{way} =
// DEFINE: %{follows} = %{sound} -DKERNEL=%{way} -DVGPRS=40 && %{broken} -DKERNEL=%{way} | %{says}=HEAVY
// HEAVY: unsound: kernel test: heavy needs 40 VGPRs, but the kernel has 32 [vgprs]
#include "image.inc"

function heavy
  v_mov_b32 v39, 0
  return
function light
  return

// REDEFINE: %{way} = through_got
// RUN: %{follows}
.macro through_got
  address heavy, gotpcrel32
  s_load_dwordx2 s[16:17], s[16:17], 0
  call_pointer
.endm

// REDEFINE: %{way} = through_spill
// RUN: %{follows}
.macro through_spill
  address heavy
  v_writelane_b32 v1, s16, 3
  v_writelane_b32 v1, s17, 4
  address light
  v_writelane_b32 v1, s16, 5
  v_mov_b32 v2, v1
  v_readlane_b32 s16, v2, 3
  v_readlane_b32 s17, v2, 4
  call_pointer
.endm

// REDEFINE: %{way} = through_branches
// RUN: %{follows}
.macro through_branches
  address heavy
  s_cbranch_scc0 1f
  address light
1:
  call_pointer
.endm

// The second address only replaces the first in some lanes.
// REDEFINE: %{way} = through_lanes
// RUN: %{follows}
.macro through_lanes
  address heavy
  v_pk_mov_b32 v[0:1], s[16:17], s[16:17] op_sel:[0,1]
  address light
  s_and_saveexec_b64 s[20:21], vcc
  v_pk_mov_b32 v[0:1], s[16:17], s[16:17] op_sel:[0,1]
  s_or_b64 exec, exec, s[20:21]
  v_readfirstlane_b32 s16, v0
  v_readfirstlane_b32 s17, v1
  call_pointer
.endm

// REDEFINE: %{way} = through_table
// RUN: %{follows}
.macro through_table
  address table
  global_load_dwordx2 v[2:3], v0, s[16:17]
  v_readfirstlane_b32 s16, v2
  v_readfirstlane_b32 s17, v3
  call_pointer
.endm

// A known entry of the table is all that is called.
// RUN: %{sound} -DKERNEL='through_entry 0'
// RUN: %{broken} -DKERNEL='through_entry 8' | %{says}=HEAVY
.macro through_entry offset
  address table
  s_load_dwordx2 s[16:17], s[16:17], \offset
  call_pointer
.endm

// REDEFINE: %{way} = 'call tail'
// RUN: %{follows}
function tail
  address heavy
  s_setpc_b64 s[16:17]

// REDEFINE: %{way} = 'call long_branch'
// RUN: %{follows}
function long_branch
  s_getpc_b64 s[18:19]
.Lpc:
  s_add_u32 s18, s18, (.Lfar - .Lpc) & 0xffffffff
  s_addc_u32 s19, s19, (.Lfar - .Lpc) >> 32
  s_setpc_b64 s[18:19]
  v_mov_b32 v99, 0
.Lfar:
  call heavy
  return

// What cannot be decoded or followed is not sound, unless it is never reached.
// RUN: %{sound} -DKERNEL='call skips_garbage'
// RUN: %{broken} -DKERNEL='.long 0xffffffff' | %{says}=GARBAGE
// GARBAGE: unproven: kernel test: it has an instruction that cannot be decoded or followed at offset 0x4 [code]
function skips_garbage
  return
  .long 0xffffffff

// RUN: %{broken} -DKERNEL='s_getpc_b64 s[16:17]' | %{says}=COUNTER
// COUNTER: unproven: kernel test: it uses the program counter in an unusual way at offset 0x4 [code]
// RUN: %{broken} -DKERNEL='s_branch 1000' | %{says}=BRANCH
// BRANCH: unproven: kernel test: it branches out of its own instructions [code]
// RUN: %{broken} -DKERNEL='call .Lfar' | %{says}=MIDDLE
// MIDDLE: unproven: kernel test: it calls an address that is not a function's [code]

.section .data.rel.ro, "aw"
object table, 16
  .quad light, heavy

kernels
