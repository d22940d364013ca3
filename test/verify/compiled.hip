// What compilers make of calls, frames and LDS is sound, on each family of processors and without
// optimisation too. The command reads it in any container, and survives damage to it.

// RUN: %{setup}
// DEFINE: %{compile} = clang++ -x hip -nogpuinc -nogpulib --cuda-device-only %s
// DEFINE: %{families} = --offload-arch=gfx{906,90a,942,1030,1100,1200}
// RUN: %{compile} %{families} -O0 -o plain.bundle
// RUN: %{compile} %{families} -O2 -o optimised.bundle
// RUN: offlink verify plain.bundle optimised.bundle | FileCheck %s
// CHECK-COUNT-6: plain.bundle: gfx{{.*}}: sound: 5 kernels
// CHECK-COUNT-6: optimised.bundle: gfx{{.*}}: sound: 5 kernels

// RUN: offlink verify --arch gfx90a plain.bundle | count 1

// Frames are found in compiled code too: the same image with less stack is unsound.
// RUN: %{compile} --offload-arch=gfx90a --no-gpu-bundle-output -O0 -S -o whole.s
// RUN: sed -E 's/(private_segment_fixed_size:?) .*/\1 16/' whole.s > short.s
// RUN: clang --target=amdgcn-amd-amdhsa -mcpu=gfx90a -c short.s
// RUN: ld.lld -shared short.o -o short.co
// RUN: not offlink verify short.co 2>&1 | FileCheck %s --check-prefix=SHORT
// SHORT: short.co: gfx90a: unsound: kernel direct: {{.*}} bytes of stack, but the kernel has 16
// [stack] SHORT: offlink: error: 'short.co': 1 image not shown to be sound

// RUN: offlink verify short.o %{build}/bin/offlink | FileCheck %s --check-prefix=OTHERS
// OTHERS: short.o: gfx90a: unchecked: not a linked AMDGPU code object
// OTHERS: offlink: no device code

// RUN: not offlink verify 2>&1 | FileCheck %s --check-prefix=USAGE
// USAGE: offlink verify --help
// RUN: not offlink verify absent plain.bundle 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: plain.bundle: gfx{{.*}}: sound
// ABSENT: offlink: error: 'absent': No such file or directory

// RUN: %{python} %S/Inputs/damage.py random short.co damaged 300
// RUN: timeout 60 not offlink verify damaged/*.co > damaged.out 2>&1
// RUN: not grep -a 'Stack dump' damaged.out

#define DEVICE __attribute__((device, noinline))
#define KERNEL extern "C" __attribute__((global)) void

__attribute__((shared)) int tile[16];
extern __attribute__((shared)) int sizedAtLaunch[];

DEVICE int leaf(int *p) {
  return *p + tile[3] + __builtin_amdgcn_workgroup_id_y() + __builtin_amdgcn_workitem_id_z() +
         __builtin_amdgcn_workgroup_size_x();
}
DEVICE int aligned(int *p) {
  alignas(64) int words[20];
  words[*p] = 1;
  return leaf(words) + 1;
}
DEVICE int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
#ifdef __OPTIMIZE__
// When optimising, LLVM 19 forgets to pass the LDS kernel ID that a use of sizedAtLaunch needs.
DEVICE int launchSized() { return tile[1]; }
#else
DEVICE int launchSized() { return sizedAtLaunch[5]; }
#endif

KERNEL direct(int *p) { *p = aligned(p); }
KERNEL recursive(int *p) { *p = fibonacci(*p); }
KERNEL dynamicLds(int *p) { *p = launchSized() + sizedAtLaunch[9]; }
KERNEL callback(int *p, int (*function)(int *)) { *p = function(p); }
KERNEL table(int *p) {
  static constexpr int (*functions[])(int *) = {leaf, aligned, leaf};
  *p = functions[p[__builtin_amdgcn_workitem_id_x()]](p);
}
