// The wrong reload needs one allocation among many, so this looks for its cause: two ends of
// branches that restore the lanes only once.

// UNSUPPORTED: llvm-19
// RUN: %{setup} && %{hip} -O2 %{with-link} %s -lamdhip64 -Wl,--save-temps -o program
// RUN: cat *.s | FileCheck %s
// RUN: %{hip} -O1 %{with-config} -fno-gpu-rdc --no-offload-new-driver --cuda-device-only -S %s -o - | FileCheck %s
// RUN: %{run} ./program | FileCheck --check-prefix=SUM %s
// CHECK: nested:
// CHECK-COUNT-2: s_or_b64 exec, exec
// SUM: nested 16

#include "launch.h"

KERNEL(nested) {
  volatile unsigned lane = threadIdx.x;
  if (lane & 1)
    if (lane & 2)
      __atomic_fetch_add(sum + (lane >> 6), 1, __ATOMIC_RELAXED);
  lane = 0;
}

int main() { RUN(nested); }
