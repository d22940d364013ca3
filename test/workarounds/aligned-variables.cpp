// RUN: %{setup} && %{omp} -O2 -I%S/../execution/Inputs %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

#include "mini-omp.h"

struct alignas(128) Line {
  int cells[3];
};

static int isOff(void *address, unsigned long alignment) {
  void *volatile hidden = address;
  return reinterpret_cast<unsigned long>(hidden) % alignment != 0;
}

template <int size> int countMisaligned() {
  alignas(64) int first[size], second[size];
  Line line;
#pragma omp parallel for
  for (int i = 0; i < 3; ++i)
    first[i] = second[i] = line.cells[i] = i;
  return isOff(first, 64) + isOff(second, 64) + isOff(&line, 128) + first[2] - line.cells[2];
}

int main() {
  int misaligned = 0;
  Line line;
#pragma omp target teams num_teams(2) reduction(+ : misaligned) private(line)
  {
    // The larger ones do not fit into LDS.
    misaligned += countMisaligned<5>() + countMisaligned<20001>();
#pragma omp parallel num_threads(3) reduction(+ : misaligned)
    misaligned += isOff(&line, 128) + countMisaligned<5>();
  }
  printf("%d\n", misaligned); // CHECK: 0
}
