// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 128
// CHECK-NEXT: 1

extern "C" int printf(const char *, ...);

static void stayGeneric() { asm volatile(""); }

[[gnu::noinline]] static int waveNumber() {
#ifdef __AMDGCN__
  return static_cast<int>(__builtin_amdgcn_workitem_id_x() / 64);
#else
  return -1;
#endif
}

int main() {
  int threads = 0;
#pragma omp target teams num_teams(1) thread_limit(128) map(threads)
  {
    stayGeneric();
#pragma omp parallel
    __atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED);
  }
  printf("%d\n", threads);

  // A callee must not count on the limit without that wave.
  int wave = 0;
#pragma omp target teams num_teams(1) thread_limit(4) map(wave)
  {
    stayGeneric();
    wave = waveNumber();
#pragma omp parallel
    __atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED);
  }
  printf("%d\n", wave);
}
