// RUN: %{setup} && %{omp} -O2 -I%S/../execution/Inputs %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines

#include "mini-omp.h"

struct Quad {
  int a, b, c, d;
};

[[gnu::noinline]] static void fill(Quad *quad, int first) {
#pragma omp parallel
#pragma omp single
  *quad = {first, first + 1, first + 2, first + 3};
}

[[gnu::noinline]] static int sum(Quad *quad) { return quad->a + quad->b + quad->c + quad->d; }

struct Owner {
  Quad member;

  // Nothing here shows the size of either copy.
  void run(Quad &reference, int (&out)[2]) {
#pragma omp target teams num_teams(1) private(member, reference) map(from : out)
    {
      fill(&member, 1);
      fill(&reference, 100);
      out[0] = sum(&member);
      out[1] = sum(&reference);
    }
  }
};

int main() {
  Quad quad;
  int out[2];
  Owner().run(quad, out);
  printf("%d %d\n", out[0], out[1]); // CHECK: 10 406
}
