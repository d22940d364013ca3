// DEFINE: %{compile} = %{omp} -O2 -Wno-pass-failed %{with-config} %s
// RUN: %{setup} && %{compile} -o program && %{run} ./program | FileCheck %s --match-full-lines
// RUN: not %{compile} -c -DREFUSED 2>&1 | FileCheck %s --check-prefix=REFUSED

extern "C" int printf(const char *, ...);

template <class Number> struct Cursor {
  Number cells[2] = {};
  Number *place;
  Cursor() : place(cells + 1) {}
  void add(const Cursor &other) { *place += *other.place; }
};
#pragma omp declare reduction(direct : Cursor<int> : omp_out.cells[1] += omp_in.cells[1])
#pragma omp declare reduction(indirect : Cursor<int> : omp_out.add(omp_in))

int main() {
  int sum = 0;
#pragma omp target map(sum)
  {
    Cursor<int> cursor;
#pragma omp parallel for reduction(direct : cursor) num_threads(4)
    for (int i = 0; i < 10; ++i)
      *cursor.place += i;
#ifdef REFUSED
    // REFUSED: self-pointers.cpp:[[@LINE+1]]:1: error: {{.*}}'place'{{.*}} [self-pointers]
#pragma omp parallel reduction(indirect : cursor)
    *cursor.place += 1;
#endif
    sum = cursor.cells[1];
  }
  printf("%d\n", sum); // CHECK: 45
}
