// RUN: %{setup} && %{omp} -O2 -Wno-pass-failed %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

extern "C" int printf(const char *, ...);
extern "C" int omp_target_is_present(const void *, int);

void twice(const int *in, int *out) {
#pragma omp target teams distribute parallel for map(to : in[0 : 4]) map(from : out[0 : 4])
  for (int i = 0; i < 4; ++i)
    out[i] = 2 * in[i];
}

void twiceInRegion(int *out, const int *in) {
#pragma omp target data map(from : out[0 : 4]) map(to : in[0 : 4])
  twice(in, out);
}

void twiceLater(const int *in, int *out) {
#pragma omp target enter data map(alloc : out[0 : 4]) map(to : in[0 : 4]) nowait
#pragma omp taskwait
  twice(in, out);
#pragma omp target exit data map(release : in[0 : 4]) map(from : out[0 : 4]) nowait
#pragma omp taskwait
#pragma omp target map(to : in[0 : 4]) map(from : out[0 : 4]) nowait
  for (int i = 0; i < 4; ++i)
    out[i] = 2 * in[i];
#pragma omp taskwait
}

struct Span {
  int size, *cells;
};

void add(Span &sum, Span &source) {
#pragma omp target map(source, source.cells[0 : 4]) map(sum, sum.cells[0 : 4])
  for (int i = 0; i < source.size; ++i)
    sum.cells[i] += source.cells[i];
}

struct Series {
  int count = 40;
  long sum = 1, factor = 2;

  void run() {
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < count; ++i)
      sum += i * factor;
  }
};

void show(const int *cells) {
  printf("%d %d %d\n", cells[0], cells[3], omp_target_is_present(cells, 0));
}

int main() {
  int cells[4] = {1, 2, 3, 4};
  twice(cells, cells);
  show(cells); // CHECK: 2 8 0
  twiceInRegion(cells, cells);
  show(cells); // CHECK-NEXT: 4 16 0
  twiceLater(cells, cells);
  show(cells); // CHECK-NEXT: 16 64 0
  Span span = {4, cells};
  add(span, span);
  show(span.cells); // CHECK-NEXT: 32 128 0

  // What was present before is not copied.
#pragma omp target data map(to : cells)
  {
    cells[0] = 7;
    twice(cells, cells);
    show(cells); // CHECK-NEXT: 7 128 1
#pragma omp target update from(cells)
  }
  show(cells); // CHECK-NEXT: 64 256 0

  Series series;
  series.run();
  printf("%ld\n", series.sum); // CHECK-NEXT: 1561

  struct {
    int first = 1;
    struct {
      int x = 2, y = 3, z = 4;
    } inner;
    int last = 5;
  } nested;
#pragma omp target map(nested.last, nested.inner.z, nested.inner.x)
  nested.last += nested.inner.z += nested.inner.x;
  printf("%d %d\n", nested.inner.z, nested.last); // CHECK-NEXT: 6 11
}
