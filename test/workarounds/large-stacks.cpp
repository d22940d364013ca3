// RUN: %{setup} && %{omp} -O1 %{with-link} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// RUN: env LIBOMPTARGET_STACK_SIZE=100000 %{run} ./program | FileCheck %s --check-prefix=OWN

extern "C" int printf(const char *, ...);
extern "C" char *getenv(const char *);

// NOLINTNEXTLINE(misc-no-recursion): that makes the stack dynamic.
[[gnu::noinline]] int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

[[gnu::noinline]] int lookUp(int n) {
  volatile int table[6000];
  table[n] = fibonacci(n);
  table[5999] = 1;
  return table[n] + table[5999];
}

int main() {
  int value = 7;
#pragma omp target teams distribute parallel for map(value) thread_limit(4)
  for (int i = 0; i < 1; ++i)
    value = lookUp(value);
  printf("%d\n", value);                             // CHECK: 14
  printf("%s\n", getenv("LIBOMPTARGET_STACK_SIZE")); // OWN: 100000
}
