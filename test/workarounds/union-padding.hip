// RUN: %{setup} && %{run-compiled} -DCALLEES -DCALLERS
// RUN: %{hip} -I%S/Inputs -O0 %{with-config} -DCALLEES -c %s -o callees.o
// RUN: %{hip} -I%S/Inputs -O2 %{with-config} %{with-config} -DCALLERS -c %s -o callers.o
// RUN: %{hip} %{with-link} callees.o callers.o -lamdhip64 -o program && %{run} ./program

// With an object that was compiled without it, all other bytes still arrive.
// RUN: %{hip} -I%S/Inputs -O2 -DCALLEES -c %s -o old-callees.o
// RUN: %{hip} -I%S/Inputs -O2 -DCALLERS -DMIXED -c %s -o old-callers.o
// RUN: %{hip} -I%S/Inputs -O2 %{with-config} -DCALLERS -DMIXED -c %s -o callers.o
// RUN: %{hip} %{with-link} old-callees.o callers.o -lamdhip64 -o program && %{run} ./program
// RUN: %{hip} %{with-link} callees.o old-callers.o -lamdhip64 -o program && %{run} ./program

#include "expect.h"

struct Tagged {
  char kind;
  double value;
};
union Cell {
  Tagged tagged;
  int words[3];
};
struct Padded {
  int number;
  char kind;
};
struct Outer {
  short first;
  union {
    Padded padded;
    short halves[4];
  } inner[2];
};

__host__ __device__ Cell counting(int from);
__host__ __device__ int wordOf(Cell cell, int index);
__host__ __device__ Outer swapped(Outer outer);

#ifdef CALLEES
__host__ __device__ Cell counting(int from) { return {.words = {from, from + 1, from + 2}}; }
__host__ __device__ int wordOf(Cell cell, int index) { return cell.words[index]; }
__host__ __device__ Outer swapped(Outer outer) {
  return {outer.first, {outer.inner[1], outer.inner[0]}};
}
#endif

#ifdef CALLERS
__host__ __device__ int throughPointer(Cell cell, int index) {
  int (*volatile function)(Cell, int) = wordOf;
  return function(cell, index);
}

int main() {
  EXPECT(42, 40, 2, wordOf(counting(a), b));
#ifndef MIXED
  EXPECT(41, 40, 1, wordOf(counting(a), b));
  EXPECT(41, 40, 1, throughPointer(counting(a), b));
  Outer outer = {1, {{.halves = {2, 3, 4, 5}}, {.halves = {6, 7, 8, 9}}}};
  EXPECT(i16(9), outer, 3, swapped(a).inner[0].halves[b]);
#endif
}
#endif
