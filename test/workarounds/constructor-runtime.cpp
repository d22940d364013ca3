// RUN: %{setup} && %{omp} -O2 %{with-config} %s -o program
// RUN: %{run} ./program | FileCheck %s --match-full-lines
// CHECK: 1 0

extern "C" int printf(const char *, ...);

extern "C" int omp_get_level();

#pragma omp begin declare target
struct Levels {
  int outside = omp_get_level(), inside = -1;
  Levels() {
#pragma omp parallel
    inside = omp_get_level();
  }
} levels;
#pragma omp end declare target

int main() {
  int inside = -1, outside = -1;
#pragma omp target map(inside, outside)
  inside = levels.inside, outside = levels.outside;
  printf("%d %d\n", inside, outside);
}
