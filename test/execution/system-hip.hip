// AMD's own HIP runtime, on the stand-in HSA, judges the bundle, the metadata and the registration.
// Debian's release reads code object version 4 only.

// Debian's HIP 5.2 is older than the other processors.
// REQUIRES: gpu-gfx90a
// RUN: %{setup} && split-file %s sources && cd sources
// DEFINE: %{v4} = %{hip} -O2 -mcode-object-version=4 -I%S/Inputs
// DEFINE: %{judge} = offlink run --system-hip --stats ./test 2>&1 | FileCheck %s
// RUN: %{v4} -c first.hip second.hip
// RUN: %{v4} %{offlink} first.o second.o -lamdhip64 -o test && %{judge}
// RUN: %{v4} %{offlink} first.o second.o -lamdhip64 -o test -Wl,--offlink-split=none && %{judge}

// With a second architecture in the bundle.
// RUN: %{v4} --offload-arch=gfx906 %{offlink} first.hip second.hip -lamdhip64 -o test && %{judge}

// CHECK:      exchange 341376
// CHECK-NEXT: bump 9408
// CHECK-NEXT: scaled 384
// CHECK-NEXT: counter 138
// Only AMD's runtime fills memory with a kernel.
// CHECK: kernel '__amd_rocclr_fillBuffer

//--- first.hip
#include "offload.h"
DEVICE unsigned counter;

KERNEL(exchange) {
  TILE(tile, lanes);
  return lane * mirror(tile, lane, lane);
}
KERNEL(bump) { return addAtomically(counter, 1u); }

//--- second.hip
#include "offload.h"
extern DEVICE unsigned counter;
static __constant__ unsigned factor;

KERNEL(scaled) { return factor; }

int main() {
  WRITE_FROM_HOST(counter, 10);
  WRITE_FROM_HOST(factor, 3);
  RUN(exchange);
  RUN(bump);
  RUN(scaled);
  unsigned seen = 0;
  READ_FROM_HOST(counter, seen);
  printf("counter %u\n", seen);
}
