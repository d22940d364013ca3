// OMP112 is the remark for a variable that stays on the heap.

// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program \
// RUN:   -Rpass=openmp-opt -Rpass-missed=openmp-opt 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK --implicit-check-not=OMP112
// REMARK: OMP110
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 7

extern "C" int printf(const char *, ...);

#pragma omp begin declare target
[[gnu::noinline]] void skip(int *&place, int count) { place += count; }
#pragma omp end declare target

static int throughLocal(int x) {
  int values[64], *place = values;
  values[x] = x;
  skip(place, x);
  return *place;
}

int main() {
  int results[64];
#pragma omp target parallel num_threads(64) map(from : results)
#pragma omp for
  for (int i = 0; i < 64; i++)
    results[i] = throughLocal(i);
  printf("%d\n", results[7]);
}
