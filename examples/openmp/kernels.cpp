#include "kernels.h"

void saxpy(float a, const float *x, float *y, int count) {
#pragma omp target teams distribute parallel for map(to : x[ : count]) map(tofrom : y[ : count])
  for (int i = 0; i < count; ++i)
    y[i] += a * x[i];
}

double sum(const float *values, int count) {
  double total = 0;
#pragma omp target teams distribute parallel for map(to : values[ : count]) reduction(+ : total)
  for (int i = 0; i < count; ++i)
    total += values[i];
  return total;
}
