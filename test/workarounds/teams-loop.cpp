// RUN: %{setup} && %{omp} -O2 -I%S/../execution/Inputs %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

#include "mini-omp.h"

constexpr int count = 600;

static void report(const char *name, int *visits) {
  int once = 0;
  for (int i = 0; i < count; ++i) {
    once += visits[i] == 1;
    visits[i] = 0;
  }
  printf("%s %d\n", name, once);
}

template <class Body> void forEach(Body body) {
#pragma omp target
#pragma omp teams loop
  for (int i = 0; i < count; ++i)
    body(i);
}

int main() {
  int visits[count] = {}, sum = 0, last = 0;
#pragma omp target map(visits, sum, last)
#pragma omp teams loop reduction(+ : sum) lastprivate(last)
  for (last = 0; last < count; ++last) {
#pragma omp atomic
    ++visits[last];
    sum += last;
  }
  report("plain", visits);      // CHECK: plain 600
  printf("%d %d\n", sum, last); // CHECK: 179700 600

#pragma omp target map(visits)
#pragma omp teams loop collapse(2) num_teams(3)
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 2; ++j)
#pragma omp parallel for
      for (int k = 0; k < 100; ++k)
        ++visits[i * 200 + j * 100 + k];
  report("nested", visits); // CHECK: nested 600

#pragma omp target data map(visits)
  forEach([&](int i) { ++visits[i]; });
  report("lambda", visits); // CHECK: lambda 600
}
