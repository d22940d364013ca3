// libomptarget runs on the stand-in HSA, and nothing falls back to the host.

// RUN: %{setup} && %{omp} %{offlink} -O2 %s -o test
// RUN: env OMP_TARGET_OFFLOAD=disabled offlink run --stats ./test 2>&1 | FileCheck %s
// CHECK: on the device: 1, sum: 1048576, from four threads: 6
// CHECK: total: 6 launches

// A host address that was never mapped is out of reach, unless page faults are on.
// RUN: not offlink run ./test unmapped 2>&1 | FileCheck %s --check-prefix=UNMAPPED
// UNMAPPED: error: kernel '__omp_offloading_{{.*}}main{{.*}}: global read {{.*}} outside any
// RUN: env HSA_XNACK=1 offlink run ./test unmapped | FileCheck %s --check-prefix=XNACK
// XNACK: read 4

// RUN: %{omp-noarch} %{offlink} --offload-arch=gfx906 -O2 %s -o other
// RUN: not sh -c 'offlink run ./other || false' 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER-NOT: on the device
// OTHER: error: the program has no image for {{.*}} (the interpreter has gfx90a, gfx942, gfx1100)

#include "../execution/Inputs/mini-omp.h"

int main(int count, char **) {
  int onDevice = 0, parts[4] = {};
#pragma omp target map(from : onDevice)
  onDevice = !omp_is_initial_device();

  // Large enough to be copied by pinning it.
  constexpr int size = 1 << 20;
  static char ones[2 * size];
  for (char &one : ones)
    one = 1;
  long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) map(to : ones)
  for (int i = 0; i < 2 * size; i += 64)
    sum += 32 * ones[i];

#pragma omp parallel for num_threads(4)
  for (int i = 0; i < 4; ++i) {
#pragma omp target map(from : parts[i : 1])
    parts[i] = i;
  }
  printf("on the device: %d, sum: %ld, from four threads: %d\n", onDevice, sum,
         parts[0] + parts[1] + parts[2] + parts[3]);

  if (count > 1) {
    int value = 4, copy = 0, *address = &value;
#pragma omp target is_device_ptr(address) map(from : copy)
    copy = *address;
    printf("read %d\n", copy);
  }
}
