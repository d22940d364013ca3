// RUN: %{setup} && %{omp} -O2 -Wno-pass-failed %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

extern "C" int printf(const char *, ...);

struct Grid {
  int tag, cells[4][4];
};

/// Prints which of the 16 cells have come back, and forgets them.
void show(int *cells) {
  for (int i = 0; i < 16; ++i) {
    printf("%c", cells[i] == i + 1 ? '#' : '.');
    cells[i] = 0;
  }
  printf("\n");
}

int main(int count, char **) {
  Grid grid = {};
  int *flat = &grid.cells[0][0];
  int (*rows)[4] = grid.cells;
#pragma omp target data map(to : grid)
  {
#pragma omp target
    for (int i = 0; i < 16; ++i)
      flat[i] = i + 1;
#pragma omp target update from(flat[1 : 4 : 3])
    show(flat); // CHECK: .#..#..#..#.....
#pragma omp target update from(grid.cells[1 : 2][count : 2], flat[15 : 1]) if (count > 0)
    show(flat); // CHECK-NEXT: .....##..##....#
#pragma omp target update from(rows[0 : 4][3]) device(count - 1) nowait depend(out : grid)
#pragma omp taskwait
    show(flat); // CHECK-NEXT: ...#...#...#...#
#pragma omp parallel num_threads(1)
    {
#pragma omp target update from(grid.cells[1 : 2 : 2][ : : 3])
    }
    show(flat); // CHECK-NEXT: ....#..#....#..#
#pragma omp target update from(grid.cells[0 : 4][0 : 1]) if (count < 0)
    show(flat); // CHECK-NEXT: ................
#pragma omp target update from(rows[1 : 2][0 : 3 + count], flat[0 : count - 1])
    show(flat); // CHECK-NEXT: ....########....
#pragma omp target update to(grid.cells[1 : 3][1 : 2], grid.tag)
#pragma omp target update from(grid)
    show(flat); // CHECK-NEXT: #####..##..##..#
  }
}
