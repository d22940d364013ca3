// A variable exists once, whichever slices and files use it, and the host can write it.

// RUN: %{prepare}
// RUN: LOCAL=hidden %{as-hip} -O2
// RUN: %{as-openmp} -O2

//--- state.h
#include "offload.h"
BEGIN_DEVICE
extern DEVICE unsigned counter, onlyHostWrites, history[lanes];
DEVICE unsigned nextTicket();
DEVICE inline unsigned &localStatic() {
  static unsigned value = 7;
  return value;
}
template <class T> struct PerType {
  static DEVICE T &value() {
    static T stored;
    return stored;
  }
};
END_DEVICE

//--- first.cpp
#include "state.h"
BEGIN_DEVICE
DEVICE unsigned counter = 1000, onlyHostWrites = 1, history[lanes];
static DEVICE unsigned hidden = 10;
DEVICE unsigned nextTicket() { return addAtomically(hidden, 1u); }
END_DEVICE

KERNEL(writeAll) {
  addAtomically(counter, 1u), addAtomically(localStatic(), 2u);
  addAtomically(PerType<unsigned long>::value(), 3ul);
  history[lane] = lane;
  return nextTicket();
}
KERNEL(readFirstHidden) { return lane ? 0 : hidden; }

//--- second.cpp
#include "state.h"
BEGIN_DEVICE
// Has the name of the other file's variable.
static DEVICE unsigned hidden = 20;
END_DEVICE

KERNEL(writeSecondHidden) { return addAtomically(hidden, 5u) + nextTicket(); }
KERNEL(readSecondHidden) { return lane ? 0 : hidden; }
KERNEL(readCounter) { return lane ? 0 : counter; }
KERNEL(readStatics) { return lane ? 0 : localStatic() * 1000 + PerType<unsigned long>::value(); }
KERNEL(readHistory) { return history[lanes - 1 - lane]; }
KERNEL(readHostsValue) { return onlyHostWrites; }

int main() {
  RUN(writeAll);
  RUN(writeSecondHidden);
  RUN(readFirstHidden);
  RUN(readSecondHidden);
  RUN(readCounter);
  RUN(readStatics);
  RUN(readHistory);
  WRITE_FROM_HOST(onlyHostWrites, 3);
  RUN(readHostsValue);
  unsigned seen = 0;
  READ_FROM_HOST(counter, seen);
  printf("host sees %u\n", seen);
}

//--- expected
// writeAll 9408
// writeSecondHidden 68992
// readFirstHidden 266
// readSecondHidden 660
// readCounter 1128
// readStatics 263384
// readHistory 8128
// readHostsValue 384
// host sees 1128
