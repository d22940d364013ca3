// Calls through tables: constant and private to a kernel, constant and shared, and changed by one
// kernel for another. Their targets need more of everything than the callers do.

// RUN: %{prepare}
// RUN: %{as-hip} -O2 -DSTACK_BYTES=8192
// RUN: %{as-openmp} -O2

//--- table.h
#include "offload.h"
using Function = unsigned (*)(unsigned);
BEGIN_DEVICE
DEVICE unsigned small(unsigned), wide(unsigned), deep(unsigned), tiled(unsigned), relay(unsigned);
extern DEVICE Function const fixed[4];
extern DEVICE Function changing[2];
END_DEVICE

//--- functions.cpp
#include "table.h"
BEGIN_DEVICE
DEVICE unsigned small(unsigned lane) { return 2 * lane; }
DEVICE unsigned wide(unsigned lane) { return pressRegisters<90>(lane); }
DEVICE unsigned deep(unsigned lane) { return pressStack<500>(lane); }
DEVICE unsigned tiled(unsigned lane) {
  TILE(tile, lanes);
  return lane * mirror(tile, lane, lane);
}
DEVICE unsigned relay(unsigned lane) { return fixed[opaque(3)](lane) + 1; }
DEVICE Function const fixed[4] = {small, wide, deep, tiled};
DEVICE Function changing[2] = {small, relay};
END_DEVICE

//--- callers.cpp
#include "table.h"
BEGIN_DEVICE
static DEVICE unsigned onlyInOwnTable(unsigned lane) { return pressRegisters<60>(lane); }
static DEVICE unsigned installedLater(unsigned lane) { return pressRegisters<110>(lane); }
static DEVICE NOINLINE unsigned apply(Function function, unsigned x) { return function(x); }
END_DEVICE

KERNEL(ownTable) {
  static const Function own[] = {onlyInOwnTable, small};
  return own[lane % 2](lane);
}
KERNEL(sharedTable) { return fixed[lane % 3](lane); }
KERNEL(foldedTable) { return fixed[1](lane); }
KERNEL(ldsBehindTable) {
  TILE(own, 2 * lanes);
  own[lane] = own[lanes + lane] = 5;
  unsigned result = fixed[opaque(3)](lane);
  BARRIER();
  return result + own[lanes - 1 - lane] + own[2 * lanes - 1 - lane];
}
KERNEL(direct) { return tiled(lane) + wide(lane); }
KERNEL(callback) { return apply(deep, lane) + apply(small, lane); }
KERNEL(changingTable) { return changing[0](lane) + changing[1](lane); }
KERNEL(install) {
  if (lane == 0)
    changing[0] = installedLater;
  return 0;
}

int main() {
  RUN(ownTable);
  RUN(sharedTable);
  RUN(foldedTable);
  RUN(ldsBehindTable);
  RUN(direct);
  RUN(callback);
  RUN(changingTable);
  RUN(install);
  RUN(changingTable);
}

//--- expected
// ownTable 1286700861
// sharedTable 1908426259
// foldedTable 1731337037
// ldsBehindTable 342656
// direct 1731678413
// callback 238784
// changingTable 357760
// install 0
// changingTable 1080320071
