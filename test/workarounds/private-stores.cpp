// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 7 7

extern "C" int printf(const char *, ...);

struct Slot {
  int *outside, own;
  [[gnu::noinline]] void fill(int x) { *(outside ? outside : &own) = x; }
};

int main(int one, char **) {
  int results[2];
#pragma omp target teams num_teams(1) map(from : results)
  {
    Slot slot = {};
    slot.fill(7 * one);
    int copy = slot.own;
#pragma omp parallel for firstprivate(copy)
    for (int i = 0; i < 2; i++)
      results[i] = copy;
  }
  printf("%d %d\n", results[0], results[1]);
}
