// RUN: %{setup} && %{omp} -O2 %{with-config} -x c %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 7

int printf(const char *, ...);

struct Row {
  long values[40];
};

__attribute__((noinline)) static long element(struct Row row, int i) { return row.values[i]; }

int main(int one, char **arguments) {
  struct Row row = {{5, 7}};
  long result = 0;
#pragma omp target map(row, result)
  result = element(row, one);
  printf("%ld\n", result);
}
