// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 17

extern "C" int printf(const char *, ...);

#pragma omp begin declare target
static const int primes[] = {2, 3, 5, 7, 11, 13, 17, 19};
#pragma omp end declare target

int main(int one, char **) {
  int result = 0;
#pragma omp target map(result)
  result = primes[one ? 6 : 3];
  printf("%d\n", result);
}
