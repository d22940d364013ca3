// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 24 84 4.0

extern "C" int printf(const char *, ...);

int main() {
  short count = 0;
  int seen = 0;
  float real = 0;
#pragma omp target parallel num_threads(8) map(count, real) reduction(+ : seen)
  {
    short old = 0;
    float oldReal = 0;
#pragma omp atomic capture
    {
      old = (count);
      (count) = (count) + 3;
    }
#pragma omp atomic capture
    {
      oldReal = (real);
      (real) = 0.5 + (real);
    }
    seen += old;
  }
  printf("%d %d %.1f\n", count, seen, real);
}
