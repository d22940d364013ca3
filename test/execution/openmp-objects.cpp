// A parallel region's changes reach an object that clang has left on the main thread's stack.

// RUN: %{prepare}
// RUN: export WAYS="sliced whole"
// RUN: %{as-openmp} --config=%{build}/share/offlink/compile.cfg -O2
// RUN: WAYS=sliced %{as-openmp} --config=%{build}/share/offlink/compile.cfg -O1 -g

//--- kernels.cpp
#include "offload.h"

BEGIN_DEVICE
struct Row {
  unsigned cells[lanes];

  [[gnu::noinline]] void fill(bool inParallel) {
#pragma omp parallel for if (inParallel)
    for (unsigned i = 0; i < lanes; ++i)
      cells[i] = i;
  }

  unsigned sum() const {
    unsigned total = 0;
#pragma omp parallel for reduction(+ : total)
    for (unsigned i = 0; i < lanes; ++i)
      total += cells[lanes - 1 - i];
    return total;
  }
};

unsigned fillTemporary(bool inParallel) {
  Row &&row = Row{};
#pragma omp parallel for if (inParallel)
  for (unsigned i = 0; i < lanes; ++i)
    row.cells[i] = i;
  return row.sum();
}

unsigned fillMember(bool inParallel) {
  Row row{};
  row.fill(inParallel);
  return row.sum();
}

[[gnu::noinline]] unsigned doubleCopy(Row row) {
#pragma omp parallel for
  for (unsigned i = 0; i < lanes; ++i)
    row.cells[i] = 2 * i + row.cells[i];
  return row.sum();
}
END_DEVICE

#define REGION(name, ...)                                                                          \
  unsigned name() {                                                                                \
    unsigned result = 0;                                                                           \
    bool yes = opaque(true);                                                                       \
    PRAGMA(omp target teams num_teams(1) map(result))                                              \
    result = (__VA_ARGS__) / (lanes * (lanes - 1) / 2);                                            \
    return result;                                                                                 \
  }

REGION(temporary, fillTemporary(yes) + fillTemporary(!yes))
REGION(member, fillMember(yes) + fillMember(!yes))
REGION(byValue, yes ? doubleCopy({}) : 0)

int main() {
  RUN(temporary);
  RUN(member);
  RUN(byValue);
}

//--- expected
// temporary 2
// member 2
// byValue 2
