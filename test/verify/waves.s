// All the code that a kernel runs is for its wave size.

// RUN: %{setup}
#include "image.inc"

#ifdef CODE
function callee
  CODE
  return
#endif

// RUN: CPU=gfx1100 %{sound} -DKERNEL='call callee' -DCODE='s_and_saveexec_b32 s4, s5'
// RUN: CPU=gfx1100 %{broken} -DKERNEL='call callee' -DCODE='s_and_saveexec_b64 s[4:5], s[6:7]' | %{says}=WIDE
// RUN: CPU=gfx1200 %{broken} -DKERNEL='call callee' -DCODE='s_or_b64 exec, exec, s[6:7]' | %{says}=WIDE
// WIDE: unsound: kernel test: callee is code for waves of 64, but the kernel has waves of 32 [wave-size]

// RUN: %{sound} -DKERNEL='s_or_b64 exec, exec, s[6:7]'
// RUN: %{broken} -DKERNEL='s_or_b32 exec_lo, exec_lo, s6' | %{says}=NARROW
// NARROW: unsound: kernel test: it is code for waves of 32, but the kernel has waves of 64 [wave-size]

// Assembly may set the mask outright, or work on both of its halves.
// RUN: CPU=gfx1100 %{sound} -DKERNEL='s_mov_b64 exec, -1'
// RUN: %{sound} -DKERNEL='s_mov_b32 exec_lo, 1'
// RUN: %{sound} -DKERNEL=halves
.macro halves
  s_and_b32 exec_lo, exec_lo, s6
  s_and_b32 exec_hi, exec_hi, s7
.endm

// The pointer need not ever be that of the function.
// RUN: CPU=gfx1100 %{broken} -DKERNEL=calls_pointer -DCODE='s_or_b64 exec, exec, s[6:7]' -DESCAPES -DDYNAMIC=1 \
// RUN:   | %{says}=POINTER
// POINTER: unproven: kernel test: callee, which it can call through a pointer, is code for waves of 64, but the kernel has waves of 32 [wave-size]
.macro calls_pointer
  s_load_b64 s[16:17], s[4:5], 0
  call_pointer
.endm
#ifdef ESCAPES
.data
object pointer, 8
  .quad callee
#endif

kernels
