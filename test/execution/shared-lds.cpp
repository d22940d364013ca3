// Kernels with different LDS of their own call the same functions that use LDS, directly and below
// a large function that has none. No two tiles may overlap in any kernel.

// RUN: %{prepare}
// RUN: %{as-hip} -O2
// RUN: %{as-openmp} -O2

//--- tiles.h
#include "offload.h"
BEGIN_DEVICE
DEVICE unsigned *firstTile(), *secondTile();
DEVICE unsigned exchange(unsigned), largeCaller(unsigned);
END_DEVICE

//--- tiles.cpp
#include "tiles.h"
BEGIN_DEVICE
DEVICE NOINLINE unsigned *firstTile() {
  TILE(tile, lanes);
  return tile;
}
DEVICE NOINLINE unsigned *secondTile() {
  TILE(tile, 3 * lanes);
  return tile + 2 * lanes;
}
DEVICE NOINLINE unsigned exchange(unsigned lane) {
  TILE(tile, lanes);
  return lane * mirror(tile, lane, pressRegisters<20, 30>(lane));
}
DEVICE NOINLINE unsigned largeCaller(unsigned lane) {
  return pressRegisters<20, 30>(exchange(lane));
}
END_DEVICE

KERNEL(onlyFirst) { return lane * mirror(firstTile(), lane, lane); }
KERNEL(onlyExchange) { return exchange(lane); }

//--- kernels.cpp
#include "tiles.h"

KERNEL(all) {
  TILE(own, 5 * lanes);
  unsigned *tiles[] = {own + 4 * lanes, firstTile(), secondTile()}, digits = 0;
  for (unsigned i = 0; i < 3; ++i)
    tiles[i][lane] = i + 1;
  exchange(lane);
  for (unsigned *tile : tiles)
    digits = 10 * digits + tile[lanes - 1 - lane];
  return digits;
}
KERNEL(belowLarge) { return largeCaller(lane); }
KERNEL(belowLargeWithOwn) {
  TILE(own, lanes);
  own[lane] = 7, secondTile()[lane] = 9;
  unsigned result = largeCaller(lane);
  return result + own[lanes - 1 - lane] * secondTile()[lanes - 1 - lane];
}

int main() {
  RUN(onlyFirst);
  RUN(onlyExchange);
  RUN(all);
  RUN(belowLarge);
  RUN(belowLargeWithOwn);
}

//--- expected
// onlyFirst 341376
// onlyExchange 126810098
// all 15744
// belowLarge 4151975754
// belowLargeWithOwn 4151983818
