// A program that is linked against HIP 6 runs on the stand-in, whichever kind of rpath it has.
// AMD's own runtime shows that the fields of the device's properties are where this test looks for
// them.

// REQUIRES: hip6
// DEFINE: %{link} = %{hip} test.o -L%{hip6}/lib -lamdhip64 -Wl,-rpath,%{hip6}/lib,--allow-shlib-undefined
// RUN: %{setup} && %{hip} -O1 -c %s -o test.o
// RUN: %{link} -o new && llvm-readelf -d new | grep libamdhip64.so.6
// RUN: %{link} -o old -Wl,--disable-new-dtags
// RUN: offlink run --compute-units 6 ./new | FileCheck %s
// RUN: offlink run --compute-units 6 ./old | FileCheck %s
// RUN: offlink run --compute-units 6 --system-hip ./new | FileCheck %s

// CHECK: result 42, version 6
// CHECK-NEXT: gfx90a:sramecc+:xnack- 9.0
// CHECK-NEXT: 65536 64 1024 1024 6 1 4096 8388608 2048 65536
// CHECK-NEXT: types 2 0

#include "mini-hip.h"

extern "C" {
int hipGetDevicePropertiesR0600(void *, int);
int hipRuntimeGetVersion(int *);
int hipPointerGetAttributes(void *, const void *);
}

__global__ void answer(int *result) { *result = 42; }

int main() {
  int *device, result = 0, version = 0;
  hipMalloc(&device, sizeof result);
  answer<<<1, 1>>>(device);
  hipMemcpy(&result, device, sizeof result);
  hipRuntimeGetVersion(&version);
  printf("result %d, version %d\n", result, version / 10000000);

  alignas(8) int words[1472 / 4];
  hipGetDevicePropertiesR0600(words, 0);
  printf("%s %d.%d\n", reinterpret_cast<char *>(words) + 1160, words[360 / 4], words[364 / 4]);
  const int offsets[] = {296, 308, 320, 332, 388, 400, 612, 616, 624, 1416};
  for (int offset : offsets)
    printf("%d ", words[offset / 4]);

  hipPointerGetAttributes(words, device);
  hipPointerGetAttributes(words + 16, &result);
  printf("\ntypes %d %d\n", words[0], words[16]);
}
