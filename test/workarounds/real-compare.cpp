// RUN: %{setup} && %{omp} -O2 -Wno-pass-failed %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

extern "C" int printf(const char *, ...);

int main() {
  float zero = -0.0F, rounded = 0.1F, counter = -0.0F;
  double notANumber = __builtin_nan(""), failed = 0;
  int matches = 0;
#pragma omp target defaultmap(tofrom : scalar)
  {
#pragma omp atomic compare
    if (zero == 0.0F) {
      zero = 7;
    }
#pragma omp atomic compare
    rounded = rounded == 0.1 ? 7 : rounded;
    double same = notANumber;
#pragma omp atomic compare capture
    if (notANumber == same) {
      notANumber = 7;
    } else {
      failed = notANumber;
    }
#pragma omp parallel num_threads(8) reduction(+ : matches)
#pragma omp atomic compare capture
    {
      matches = counter == 0;
      if (matches) {
        counter = 3;
      }
    }
  }
  // CHECK: 7 0.1 nan nan 3 1
  printf("%g %g %g %g %g %d\n", zero, rounded, notANumber, failed, counter, matches);
}
