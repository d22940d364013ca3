// RUN: %{setup} && %{omp} -O2 -Wno-pass-failed %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

extern "C" int printf(const char *, ...);

int main() {
  int paths[12][12], squares[40] = {}, next = 0;
  for (int i = 0; i < 144; ++i)
    paths[i / 12][i % 12] = 1;
#pragma omp target parallel for ordered(2) schedule(dynamic) num_threads(4) map(paths)
  for (int i = 1; i < 12; ++i)
    for (int j = 1; j < 12; ++j) {
#pragma omp ordered depend(sink : i - 1, j) depend(sink : i, j - 1)
      paths[i][j] = paths[i - 1][j] + paths[i][j - 1];
#pragma omp ordered depend(source)
    }
  printf("%d\n", paths[11][11]); // CHECK: 705432

#pragma omp target map(squares, next)
#pragma omp parallel for simd ordered num_threads(4)
  for (int i = 0; i < 40; ++i) {
#pragma omp ordered threads simd
    squares[next++] = i * i;
  }
  printf("%d %d %d\n", next, squares[2], squares[39]); // CHECK-NEXT: 40 4 1521
}
