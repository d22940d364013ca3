// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 21

extern "C" int printf(const char *, ...);

// The acquiring load keeps offlink from moving `local` to the stack before OpenMPOpt does.
#pragma omp begin declare target
[[gnu::noinline]] int triple(const int *x) { return 3 * __atomic_load_n(x, __ATOMIC_ACQUIRE); }
#pragma omp end declare target

[[gnu::noinline]] static int throughLocal(int x) {
  int local = x;
  return triple(&local);
}

int main() {
  int results[8];
#pragma omp target parallel for map(from : results)
  for (int i = 0; i < 8; i++)
    results[i] = throughLocal(i);
  printf("%d\n", results[7]);
}
