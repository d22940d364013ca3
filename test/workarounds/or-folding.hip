// RUN: %{setup} && %{hip} -O2 %{with-link} %s -lamdhip64 -o program
// RUN: %{run} ./program | FileCheck %s
// CHECK: upperHalves 4294967232

#include "launch.h"

KERNEL(upperHalves) {
  volatile unsigned long input = __builtin_amdgcn_workitem_id_x();
  volatile unsigned long output = input | ~static_cast<unsigned long>(input != 0);
  __atomic_fetch_add(sum, output >> 32, __ATOMIC_RELAXED);
}

int main() { RUN(upperHalves); }
