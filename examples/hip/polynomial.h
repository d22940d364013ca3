#pragma once

#include <hip/hip_runtime.h>

/// Defined in polynomial.hip, so only the device link can join it to its caller.
__device__ int polynomial(int x);
