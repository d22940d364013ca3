// Objects made by one kernel are called by others, whose own code names none of their classes and
// needs far fewer registers, less stack and no LDS.

// RUN: %{prepare}
// RUN: %{as-hip} -O2 -DSTACK_BYTES=8192
// The OpenMP runtime that the tests derive for later releases has no heap, which this needs.
// RUN: %{as-openmp} -O2

//--- shape.h
#include "offload.h"
BEGIN_DEVICE
struct Shape {
  DEVICE static void *operator new(decltype(sizeof 0), void *place) { return place; }
  DEVICE virtual unsigned measure(unsigned lane) const { return lane; }
  DEVICE virtual void retire() {}
};
struct Named {
  DEVICE virtual unsigned name() const { return 0; }
};
extern DEVICE Shape *shapes[4];
extern DEVICE Named *named;
extern DEVICE unsigned retired;
END_DEVICE

//--- make.cpp
#include "shape.h"
BEGIN_DEVICE
DEVICE Shape *shapes[4];
DEVICE Named *named;
DEVICE unsigned retired;
static DEVICE unsigned long storage[4][4];

struct Wide : Shape {
  DEVICE unsigned measure(unsigned lane) const override { return pressRegisters<100>(lane); }
};
namespace {
struct Deep : Shape {
  DEVICE unsigned measure(unsigned lane) const override { return pressStack<300>(lane); }
  DEVICE void retire() override { addAtomically(retired, 1u); }
};
} // namespace
// The second base is reached through a thunk.
struct Tiled : Shape, Named {
  unsigned factor = 3;
  DEVICE unsigned measure(unsigned lane) const override {
    TILE(tile, lanes);
    return lane * mirror(tile, lane, factor * lane);
  }
  DEVICE unsigned name() const override { return factor; }
};
END_DEVICE

KERNEL(makeSome) {
  if (lane == 0)
    shapes[0] = new (storage[0]) Shape, shapes[1] = new (storage[1]) Wide;
  return 0;
}
KERNEL(makeOthers) {
  if (lane == 0) {
    Tiled *tiled = new (storage[3]) Tiled;
    shapes[2] = new (storage[2]) Deep, shapes[3] = tiled, named = tiled;
  }
  return 0;
}

//--- use.cpp
#include "shape.h"

KERNEL(callBase) { return shapes[0]->measure(lane); }
KERNEL(callDivergently) { return shapes[lane % 3]->measure(lane); }
KERNEL(callTiled) { return shapes[3]->measure(lane) + named->name(); }
KERNEL(retireAll) {
  shapes[lane % 4]->retire();
  BARRIER();
  return retired;
}

int main() {
  RUN(makeSome);
  RUN(makeOthers);
  RUN(callBase);
  RUN(callDivergently);
  RUN(callTiled);
  RUN(retireAll);
}

//--- expected
// makeSome 0
// makeOthers 0
// callBase 8128
// callDivergently 4258662894
// callTiled 1024512
// retireAll 4096
