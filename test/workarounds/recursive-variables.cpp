// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 123

extern "C" int printf(const char *, ...);

static int digits(int depth) {
  int own[2];
#pragma omp parallel for
  for (int i = 0; i < 2; i++)
    own[i] = depth * i;
  return (depth ? 10 * digits(depth - 1) : 0) + own[1];
}

int main(int one, char **) {
  int result = 0;
#pragma omp target map(result)
  result = digits(3 * one);
  printf("%d\n", result);
}
