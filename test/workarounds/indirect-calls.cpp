// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 4950 10

extern "C" int printf(const char *, ...);

#pragma omp begin declare target
int sumBelow(int count) {
  int sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < count; i++)
    sum += i;
  return sum;
}
int same(int count) { return count; }
int (*table[])(int) = {sumBelow, same};
#pragma omp end declare target

int main(int one, char **) {
  int outermost = 0, nested[2];
#pragma omp target teams num_teams(1) map(outermost)
  outermost = table[one - 1](100);
#pragma omp target parallel for map(from : nested)
  for (int i = 0; i < 2; i++)
    nested[i] = table[i](5);
  printf("%d %d\n", outermost, nested[0]);
}
