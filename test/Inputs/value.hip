// One of several definitions, which the program in print-value.hip tells apart.
#include "mini-hip.h"

__host__ __device__ int value() { return VALUE; }
