// Weak, inline, aliased and same-named local definitions mean in every slice what they mean to a
// linker. Also with objects that were not optimised.

// RUN: %{prepare}
// RUN: SEPARATE=1 %{as-hip} -O2
// RUN: %{as-openmp} -O2
// RUN: %{as-hip} -O0
// RUN: %{as-openmp} -O0

//--- linkage.h
#include "offload.h"
BEGIN_DEVICE
DEVICE unsigned overridden(), leftWeak(), viaAlias(unsigned);
extern DEVICE unsigned overriddenValue;
DEVICE inline NOINLINE unsigned countCalls() {
  static unsigned calls;
  return addAtomically(calls, 1u);
}
END_DEVICE

//--- first.cpp
#include "linkage.h"
BEGIN_DEVICE
__attribute__((weak)) DEVICE unsigned overridden() { return 1; }
__attribute__((weak)) DEVICE unsigned leftWeak() { return 20; }
__attribute__((weak)) DEVICE unsigned overriddenValue = 100;
static DEVICE NOINLINE unsigned local() { return 1000; }
extern "C" DEVICE unsigned aliased(unsigned x) { return x + 5; }
#if defined(__HIP_DEVICE_COMPILE__) || !defined(__HIP__)
DEVICE unsigned viaAlias(unsigned) __attribute__((alias("aliased")));
#endif
END_DEVICE

KERNEL(first) { return lane ? 0 : overridden() + leftWeak() + overriddenValue + local(); }
KERNEL(countInFirst) { return countCalls(); }

//--- second.cpp
#include "linkage.h"
BEGIN_DEVICE
DEVICE unsigned overridden() { return 2; }
DEVICE unsigned overriddenValue = 300;
static DEVICE NOINLINE unsigned local() { return 4000; }
END_DEVICE

KERNEL(second) { return lane ? 0 : overridden() + leftWeak() + overriddenValue + local(); }
KERNEL(countInSecond) { return countCalls(); }
KERNEL(alias) { return viaAlias(0); }

int main() {
  RUN(first);
  RUN(second);
  RUN(countInFirst);
  RUN(countInSecond);
  RUN(alias);
}

//--- expected
// first 1322
// second 4322
// countInFirst 8128
// countInSecond 24512
// alias 640
