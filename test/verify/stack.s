// The stack's size, its dynamic flag, its set-up and its limits.

// RUN: %{setup}
#include "image.inc"

#if defined(__GFX9__)
#define SCALE 64
#define STORE(base, at) buffer_store_dword v0, off, s[0:3], base offset:at
#else
#define SCALE 1
#define STORE(base, at) scratch_store_b32 off, v0, base offset:at
#endif

function leaf
  STORE(s32, 12)
  return

function middle
  s_addk_i32 s32, 32 * SCALE
  call leaf
  s_addk_i32 s32, -32 * SCALE
  return

// RUN: %{sound} -DKERNEL='call middle' -DSTACK=48
// RUN: %{broken} -DKERNEL='call middle' -DSTACK=44 | %{says}=CHAIN
// RUN: CPU=gfx1100 %{sound} -DKERNEL='call middle' -DSTACK=48
// RUN: CPU=gfx1100 %{broken} -DKERNEL='call middle' -DSTACK=44 | %{says}=CHAIN
// RUN: CPU=gfx1200 %{broken} -DKERNEL='call middle' -DSTACK=44 | %{says}=CHAIN
// CHAIN: unsound: kernel test: leaf needs 48 bytes of stack, but the kernel has 44 [stack]

// RUN: %{sound} -DKERNEL='call realigns' -DSTACK=144
// RUN: %{broken} -DKERNEL='call realigns' -DSTACK=128 | %{says}=REALIGNED
// REALIGNED: unsound: kernel test: leaf needs 144 bytes of stack, but the kernel has 128 [stack]
function realigns
  s_add_i32 s33, s32, 63 * SCALE
  s_and_b32 s33, s33, -64 * SCALE
  s_mov_b32 s34, s32
  s_add_i32 s32, s32, 128 * SCALE
  STORE(s33, 0)
  call leaf
  s_mov_b32 s32, s34
  return

// DEFINE: %{flat} = -DKERNEL='call flat' -DFIELD='.amdhsa_user_sgpr_flat_scratch_init 1'
// RUN: %{sound} %{flat} -DSTACK=24
// RUN: %{broken} %{flat} -DSTACK=20 | %{says}=FLAT
// FLAT: unsound: kernel test: flat needs 24 bytes of stack, but the kernel has 20 [stack]
function flat
  s_mov_b64 s[4:5], src_private_base
  v_lshrrev_b32_e64 v2, 6, s32
  v_or_b32 v2, 16, v2
  v_mov_b32 v3, s5
  flat_store_dword v[2:3], v0 offset:4
  return

// RUN: %{sound} -DKERNEL='call recursive' -DDYNAMIC=1
// RUN: %{broken} -DKERNEL='call recursive' -DSTACK=1024 | %{says}=RECURSIVE
// RECURSIVE: unsound: kernel test: recursive is recursive, but the kernel has no dynamic stack [dynamic-stack]
function recursive
  s_addk_i32 s32, 16 * SCALE
  call recursive
  s_addk_i32 s32, -16 * SCALE
  return

// RUN: %{sound} -DKERNEL='call allocates' -DDYNAMIC=1
// RUN: %{broken} -DKERNEL='call allocates' -DSTACK=1024 | %{says}=ALLOCATES
// ALLOCATES: unsound: kernel test: allocates allocates stack at run time, but the kernel has no dynamic stack [dynamic-stack]
function allocates
  s_mov_b32 s33, s32
  v_readfirstlane_b32 s16, v0
  s_add_i32 s32, s32, s16
  s_mov_b32 s32, s33
  return

// RUN: %{broken} -DKERNEL='call switches' -DSTACK=1024 | %{says}=SWITCHES
// SWITCHES: unproven: kernel test: switches sets the stack pointer in a way that cannot be followed, but the kernel has no dynamic stack [dynamic-stack]
function switches
  s_mul_i32 s32, s32, 3
  return

// RUN: %{broken} -DKERNEL='call leaf' -DSTACK=16 -DSCRATCH=0 | %{says}=SEGMENT
// SEGMENT: unsound: kernel test: leaf uses the stack, but the kernel does not enable the private segment [scratch]
// RUN: %{broken} -DKERNEL='call leaf' -DSTACK=16 -DBUFFER=0 | %{says}=BUFFER
// BUFFER: unsound: kernel test: leaf uses the stack, but the kernel does not enable the private segment's buffer [scratch]
// RUN: %{broken} -DKERNEL='call flat' -DSTACK=24 | %{says}=INIT
// INIT: unsound: kernel test: flat uses the stack, but the kernel does not enable flat scratch [scratch]
// RUN: %{broken} -DKERNEL='call leaf' -DSTACK=16 -DNO_STACK_POINTER | %{says}=POINTER
// POINTER: unsound: kernel test: leaf uses the stack, but the kernel sets no stack pointer [scratch]

// RUN: %{sound} -DSCRATCH=1 -DDYNAMIC=1
// RUN: %{broken} -DSCRATCH=1 | %{says}=NO-SIZE
// RUN: CPU=gfx1100 %{broken} -DSCRATCH=1 | %{says}=NO-SIZE
// NO-SIZE: unsound: kernel test: it enables the private segment, but has neither a fixed nor a dynamic stack [scratch-size]

// RUN: %{sound} -DSTACK=131056
// RUN: %{broken} -DSTACK=131060 | %{says}=HARDWARE
// HARDWARE: unsound: kernel test: it asks for 131060 bytes of stack, and the hardware gives 131056 [stack-limit]

// A runtime's limit is a warning, and leaves the status at 0.
// RUN: %{sound} -DSTACK=16384 -DDYNAMIC=1
// RUN: not %{sound} -DSTACK=16388 -DDYNAMIC=1 && offlink verify test.co | %{says}=RUNTIME
// RUNTIME:      warning: kernel test: its stack is dynamic and starts at 16388 bytes, but HIP gives such a stack at most 16384 [runtime-stack]
// RUNTIME-NEXT: sound: 2 kernels

kernels
