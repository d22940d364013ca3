// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 1 2

extern "C" int printf(const char *, ...);

#pragma omp begin declare target
[[gnu::noinline]] int next(int x) { return x + 1; }
int (*stored)(int) = next;
[[gnu::noinline]] bool isStored(int (*function)(int)) { return function == stored; }
#pragma omp end declare target

int main(int one, char **) {
  int isSame = 0, two = 0;
#pragma omp target map(isSame, two)
  isSame = isStored(next), two = next(one);
  printf("%d %d\n", isSame, two);
}
