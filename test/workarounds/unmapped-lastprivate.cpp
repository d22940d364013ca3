// RUN: %{setup} && %{omp} -O2 -I%S/../execution/Inputs %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

#include "mini-omp.h"

template <class Number> void lastOf(Number &last) {
#pragma omp target teams distribute parallel for lastprivate(last)
  for (int i = 0; i < 300; ++i)
    last = i;
}

struct Holder {
  int member = 0;
  void run() {
#pragma omp target parallel for lastprivate(member)
    for (int i = 0; i < 30; ++i)
      member = i;
  }
};

int main() {
  int last = -1, step = 10, pair[2] = {1, 2}, *where = pair;
  double real = 0;
  lastOf(last);
  lastOf(real);
  printf("%d %g\n", last, real); // CHECK: 299 299

#pragma omp target simd linear(step : 2) lastprivate(where)
  for (int i = 0; i < 20; ++i) {
    step += 2;
    where = nullptr;
  }
  printf("%d %d\n", step, where == nullptr); // CHECK-NEXT: 50 1

#pragma omp target parallel for firstprivate(last, pair) lastprivate(last, pair) nowait
  for (int i = 0; i < 8; ++i)
    if (i == 7)
      pair[0] += ++last;
#pragma omp taskwait
  printf("%d %d %d\n", last, pair[0], pair[1]); // CHECK-NEXT: 300 301 2

#pragma omp target teams distribute lastprivate(last)
  for (last = 0; last < 9; ++last) {
  }
  Holder holder;
  holder.run();
  printf("%d %d\n", last, holder.member); // CHECK-NEXT: 9 29
}
