// Kernels in two files share the ROCm device libraries' functions and their constant tables. The
// host's C library gives the answers.

// RUN: %{prepare}
// RUN: %{as-openmp} -O2
// For HIP, clang 20 and 22 cannot use Debian 12's device libraries without offlink.cfg.
// RUN: %if llvm-19 || llvm-21 %{ %{as-hip-with-device-libs} -O2 %}

//--- compare.h
#include "offload.h"

#define FUNCTIONS(X)                                                                               \
  X(sin)                                                                                           \
  X(cos) X(tan) X(atan) X(exp) X(expm1) X(log) X(log2) X(sqrt) X(cbrt) X(tanh) X(erf) X(lgamma)

#ifdef __HIP__
#define DECLARE(name)                                                                              \
  extern "C" __device__ double __ocml_##name##_f64(double);                                        \
  extern "C" __device__ float __ocml_##name##_f32(float);                                          \
  __device__ inline double name(double x) { return __ocml_##name##_f64(x); }                       \
  __device__ inline float name(float x) { return __ocml_##name##_f32(x); }                         \
  extern "C" double name(double);
FUNCTIONS(DECLARE)
#else
#include <math.h>
#endif

#define COUNT(name) +1
enum : unsigned { functions = 0 FUNCTIONS(COUNT) };

// Lanes run from small arguments to huge ones, which sin, cos and tan have to reduce.
template <class T> constexpr T argument(unsigned lane) {
  T x = T(0.015625) + T(0.375) * lane;
  for (unsigned i = 64; i < lane; ++i)
    x *= sizeof(T) == 4 ? 2 : 0x1p15;
  return x;
}

#define COMPUTE(name) *out++ = name(x);
template <class T> constexpr void computeAll(T x, T *out) { FUNCTIONS(COMPUTE) }

template <class T>
void compare(const char *type, const T (&got)[lanes][functions], double epsilon) {
  unsigned agree = 0;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    double wanted[functions];
    computeAll<double>(argument<T>(lane), wanted);
    for (unsigned i = 0; i < functions; ++i)
      agree += got[lane][i] == T(wanted[i]) ||
               __builtin_fabs(got[lane][i] / wanted[i] - 1) < 16 * epsilon;
  }
  printf("%s: %u of %u agree\n", type, agree, lanes * functions);
}

//--- single.cpp
#include "compare.h"
BEGIN_DEVICE
DEVICE float singles[lanes][functions];
END_DEVICE

KERNEL(computeSingles) { return computeAll(argument<float>(lane), singles[lane]), 1; }
KERNEL(alsoReduces) { return sin(opaque(1e22)) * -1e6; }

void compareSingles() {
  RUN(computeSingles);
  static float got[lanes][functions];
  READ_FROM_HOST(singles, got);
  compare("float", got, __FLT_EPSILON__);
}

//--- double.cpp
#include "compare.h"
BEGIN_DEVICE
DEVICE double doubles[lanes][functions];
END_DEVICE

KERNEL(computeDoubles) { return computeAll(argument<double>(lane), doubles[lane]), 1; }

void compareSingles();

int main() {
  compareSingles();
  RUN(computeDoubles);
  static double got[lanes][functions];
  READ_FROM_HOST(doubles, got);
  compare("double", got, __DBL_EPSILON__);
  RUN(alsoReduces);
}

//--- expected
// computeSingles 128
// float: 1664 of 1664 agree
// computeDoubles 128
// double: 1664 of 1664 agree
// alsoReduces 109081600
