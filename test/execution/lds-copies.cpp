// A copy into one LDS array sees the stores to the array that it reads.

// RUN: %{prepare}
// RUN: export WAYS="whole sliced"
// RUN: %{as-hip} -O2

//--- main.cpp
#include "offload.h"
struct Row {
  unsigned words[4];
};

KERNEL(fromEitherBuffer) {
  SHARED(copy, Row copy[lanes]);
  SHARED(front, Row front[lanes]);
  SHARED(back, Row back[lanes]);
  unsigned zero = opaque(0), same = opaque(lane);
  front[lane].words[1] = 2;
  back[lane].words[1] = 9;
  BARRIER();
  Row *current = zero ? back : front;
  front[lane].words[1] = 7;
  copy[lane] = current[same];
  BARRIER();
  return copy[same].words[1];
}

int main() { RUN(fromEitherBuffer); }

//--- expected
// fromEitherBuffer 896
