// The call must not be inlined before the link.

// RUN: %{split} && %{omp} -O2 %{with-link} stamp.cpp main.cpp -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 9

//--- stamp.cpp
#pragma omp begin declare target
int *stamp(int *place, int value) {
  *place = value;
  return place;
}
#pragma omp end declare target

//--- main.cpp
extern "C" int printf(const char *, ...);
int *stamp(int *place, int value);

int main(int one, char **) {
  int results[8];
#pragma omp target teams num_teams(1) map(from : results)
  {
    int storage;
    int *stamped = stamp(&storage, 9 * one);
#pragma omp parallel for
    for (int i = 0; i < 8; i++)
      results[i] = *stamped;
  }
  printf("%d\n", results[7]);
}
