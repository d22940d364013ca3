// DEFINE: %{compile} = %{omp} -O2 -Wno-pass-failed %{with-config} %s
// RUN: %{setup} && %{compile} -o program && %{run} ./program | FileCheck %s --match-full-lines
// RUN: not %{compile} -c -DREFUSED 2>&1 | FileCheck %s --check-prefix=REFUSED

extern "C" int printf(const char *, ...);

int main([[maybe_unused]] int count, char **) {
  int grid[3][2] = {}, row[4] = {};
#pragma omp target parallel for reduction(+ : grid[1 : 2][0 : 2], row[2 : ]) num_threads(4)
  for (int i = 0; i < 10; ++i)
    for (int j = 0; j < 2; ++j) {
      grid[1][j] += i;
      grid[2][j] += 2 * i;
      row[2 + j] += 3 * i;
    }
  // CHECK: 0 45 90 0 135
  printf("%d %d %d %d %d\n", grid[0][1], grid[1][1], grid[2][1], row[1], row[3]);

#pragma omp target teams distribute parallel for reduction(+ : grid[ : ][ : ]) num_teams(2)
  for (int i = 0; i < 12; ++i)
    grid[i % 3][i % 2] += 1;
  printf("%d %d\n", grid[0][0], grid[2][1]); // CHECK-NEXT: 2 92

#pragma omp target map(row)
#pragma omp taskloop reduction(+ : row[ : ])
  for (int i = 0; i < 8; ++i)
    row[i % 4] += i;
  printf("%d %d\n", row[0], row[3]); // CHECK-NEXT: 4 145

#ifdef REFUSED
  // REFUSED: reduced-sections.cpp:[[@LINE+1]]:1: error: {{.*}}length{{.*}} [reduced-sections]
#pragma omp target parallel for reduction(+ : row[ : count])
  for (int i = 0; i < count; ++i)
    row[i] += i;
#endif
}
