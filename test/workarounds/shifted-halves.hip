// RUN: %{setup} && %{run-linked} | FileCheck %s
// RUN: %{run-compiled} | FileCheck %s
// CHECK: shifted 7

#include "launch.h"

__device__ signed char bytes[2] = {13, -73};

KERNEL(shifted) {
  *reinterpret_cast<unsigned short *>(sum) =
      static_cast<unsigned short>(bytes[1]) >> (bytes[0] & 15);
}

int main() { RUN(shifted); }
