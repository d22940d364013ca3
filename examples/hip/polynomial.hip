#include "polynomial.h"

__device__ int polynomial(int x) { return 3 * x * x + 1; }
