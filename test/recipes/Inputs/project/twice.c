// A shared library with a target region.
#include <omp.h>

#ifdef __AMDGPU__
#define FACTOR 2
#else
#define FACTOR 0
#endif

int twice(int value) {
#pragma omp target map(value)
  value *= FACTOR + omp_get_team_num();
  return value;
}
