// RUN: %{setup} && %{omp} -O2 -Wno-pass-failed %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

extern "C" int printf(const char *, ...);

int main() {
  for (int onDevice = 0; onDevice < 2; ++onDevice) {
    int sums[2] = {}, before[10];
#pragma omp target map(sums, before) if (target : onDevice)
#pragma omp parallel for reduction(inscan, + : sums) num_threads(4)
    for (int i = 0; i < 10; ++i) {
      before[i] = sums[0] * 100 + sums[1];
#pragma omp scan exclusive(sums)
      sums[0] += i;
      sums[1] += 1;
    }
    printf("%d %d %d %d\n", before[0], before[9], sums[0], sums[1]); // CHECK-COUNT-2: 0 3609 45 10
  }
}
