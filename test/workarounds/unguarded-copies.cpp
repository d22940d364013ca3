// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} --sanitize ./program | FileCheck %s --match-full-lines
// CHECK: 1

extern "C" int printf(const char *, ...);

int main(int one, char **) {
  int queue[40] = {0, 1, 2, 3, 4, 5}, heads[8];
#pragma omp target teams num_teams(1) map(queue, heads)
  {
    __builtin_memmove(queue, queue + 1, 39 * one * sizeof(int));
#pragma omp parallel for
    for (int i = 0; i < 8; i++)
      heads[i] = queue[0];
  }
  printf("%d\n", heads[7]);
}
