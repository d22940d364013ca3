// A parallel region reads and changes an object that clang has left on the main thread's stack.

// RUN: %{prepare}
// RUN: export WAYS=sliced
// RUN: %{as-openmp} --config=%{build}/share/offlink/compile.cfg -O2
// RUN: %if llvm-19 %{ %{as-openmp} --config=%{build}/share/offlink/compile.cfg -O1 -g %}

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

struct alignas(64) Step {
  unsigned size;
};
struct Walk {
  const Step *step;
  unsigned start;
  [[gnu::noinline]] Walk(const Step &step, unsigned start) : step(&step), start(start) {}
};

// The region builds a Walk too, which keeps the kernel generic.
[[gnu::noinline]] unsigned walk(const Walk &whole, const Step &last) {
  unsigned total = 0;
#pragma omp parallel for num_threads(6) reduction(+ : total)
  for (unsigned i = 0; i < lanes; ++i)
    total += Walk(*whole.step, i).start * whole.step->size * last.size * omp_get_num_threads();
  return total;
}

unsigned fillThroughPointer(Row &&row) {
  unsigned *cells = row.cells;
#pragma omp parallel for
  for (unsigned i = 0; i < lanes; ++i)
    cells[i] = i;
  return row.sum();
}

template <class Body> void forEach(Body &&body) {
#pragma omp parallel for
  for (unsigned i = 0; i < lanes; ++i)
    body(i);
}

unsigned fillByLambda(Row row) {
  forEach([&row](unsigned i) { row.cells[i] = 3 * i; });
  return row.sum();
}

unsigned fillByNestedLambda(Row row) {
  auto named = [&row](unsigned i) { row.cells[i] = 5 * i; };
  forEach([&named](unsigned i) { named(i); });
  return row.sum();
}

struct Filler {
  Row &row;
  [[gnu::noinline]] explicit Filler(Row &row) : row(row) {}
  void operator()(unsigned i) const { row.cells[i] = 4 * i; }
};

unsigned fillByFunctor(Row &&row) {
  forEach(Filler(row));
  return row.sum();
}

void addCopies(Row row, unsigned *sums, unsigned depth) {
  if (depth == 0)
    return;
  addCopies(row, sums, depth - 1);
  forEach([&](unsigned i) { sums[i] += row.cells[lanes - 1 - i]; });
}

unsigned sumCopies(unsigned depth) {
  Row row, sums{};
  row.fill(false);
  addCopies(row, sums.cells, depth);
  return sums.sum();
}

const Step &larger(const Step &a, const Step &b) { return a.size > b.size ? a : b; }

unsigned (*pointer)(bool) = fillTemporary;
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
REGION(onlyRead, walk({Step{yes + 1U}, 0}, {yes + 4U}))
REGION(afterPointer, pointer(yes) + walk({Step{yes}, 0}, larger({yes}, {!yes})))
REGION(throughPointer, yes *fillThroughPointer({}))
REGION(byLambda, yes *fillByLambda({}))
REGION(byFunctor, yes *fillByFunctor({}))
REGION(recursive, sumCopies(yes + 1))
REGION(byNestedLambda, yes *fillByNestedLambda({}))

int main() {
  RUN(byNestedLambda);
  RUN(recursive);
  RUN(byLambda);
  RUN(byFunctor);
  RUN(temporary);
  RUN(member);
  RUN(byValue);
  RUN(onlyRead);
  RUN(afterPointer);
  RUN(throughPointer);
}

//--- expected
// byNestedLambda 5
// recursive 2
// byLambda 3
// byFunctor 4
// temporary 2
// member 2
// byValue 2
// onlyRead 60
// afterPointer 7
// throughPointer 1
