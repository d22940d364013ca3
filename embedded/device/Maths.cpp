// The functions of <math.h>, under their C names. ROCm's device library does the work.
#include "embedded/device/Support.h"

// ROCm's functions take their results' addresses on the stack.
#define ON_STACK __attribute__((address_space(5)))

#define ONE(name, Real, suffix, bits)                                                              \
  extern "C" Real __ocml_##name##_f##bits(Real);                                                   \
  SUPPLIED Real name##suffix(Real x) { return __ocml_##name##_f##bits(x); }

#define TWO(name, Real, suffix, bits)                                                              \
  extern "C" Real __ocml_##name##_f##bits(Real, Real);                                             \
  SUPPLIED Real name##suffix(Real x, Real y) { return __ocml_##name##_f##bits(x, y); }

/// For a function with a second result.
#define SPLIT(name, cName, Second, Real, bits)                                                     \
  extern "C" Real __ocml_##name##_f##bits(Real, ON_STACK Second *);                                \
  SUPPLIED Real cName(Real x, Second *second) {                                                    \
    Second local;                                                                                  \
    Real first = __ocml_##name##_f##bits(x, (ON_STACK Second *)&local);                            \
    *second = local;                                                                               \
    return first;                                                                                  \
  }

#define OTHERS(unused, Real, suffix, bits)                                                         \
  SPLIT(frexp, frexp##suffix, int, Real, bits)                                                     \
  SPLIT(modf, modf##suffix, Real, Real, bits)                                                      \
  SPLIT(lgamma_r, lgamma##suffix##_r, int, Real, bits)                                             \
  extern "C" {                                                                                     \
  Real __ocml_sincos_f##bits(Real, ON_STACK Real *);                                               \
  Real __ocml_remquo_f##bits(Real, Real, ON_STACK int *);                                          \
  Real __ocml_fma_f##bits(Real, Real, Real);                                                       \
  Real __ocml_ldexp_f##bits(Real, int);                                                            \
  int __ocml_ilogb_f##bits(Real);                                                                  \
  }                                                                                                \
  SUPPLIED void sincos##suffix(Real x, Real *sine, Real *cosine) {                                 \
    Real local;                                                                                    \
    *sine = __ocml_sincos_f##bits(x, (ON_STACK Real *)&local);                                     \
    *cosine = local;                                                                               \
  }                                                                                                \
  SUPPLIED Real remquo##suffix(Real x, Real y, int *quotient) {                                    \
    int local;                                                                                     \
    Real rest = __ocml_remquo_f##bits(x, y, (ON_STACK int *)&local);                               \
    *quotient = local;                                                                             \
    return rest;                                                                                   \
  }                                                                                                \
  SUPPLIED Real fma##suffix(Real x, Real y, Real z) { return __ocml_fma_f##bits(x, y, z); }        \
  SUPPLIED Real ldexp##suffix(Real x, int n) { return __ocml_ldexp_f##bits(x, n); }                \
  SUPPLIED Real scalbn##suffix(Real x, int n) { return __ocml_ldexp_f##bits(x, n); }               \
  SUPPLIED Real scalbln##suffix(Real x, long n) { return __ocml_ldexp_f##bits(x, clamp(n)); }      \
  SUPPLIED int ilogb##suffix(Real x) { return __ocml_ilogb_f##bits(x); }                           \
  SUPPLIED long lrint##suffix(Real x) { return __ocml_rint_f##bits(x); }                           \
  SUPPLIED long long llrint##suffix(Real x) { return __ocml_rint_f##bits(x); }                     \
  SUPPLIED long lround##suffix(Real x) { return __ocml_round_f##bits(x); }                         \
  SUPPLIED long long llround##suffix(Real x) { return __ocml_round_f##bits(x); }                   \
  SUPPLIED Real nan##suffix(const char *) { return __builtin_nan(""); }

namespace {

int clamp(long exponent) {
  constexpr long beyondRange = 1 << 16;
  return __builtin_elementwise_max(-beyondRange, __builtin_elementwise_min(exponent, beyondRange));
}

} // namespace

#define BOTH(define, name) define(name, float, f, 32) define(name, double, , 64)
#define FOUR(define, a, b, c, d) BOTH(define, a) BOTH(define, b) BOTH(define, c) BOTH(define, d)

FOUR(ONE, sin, cos, tan, asin)
FOUR(ONE, acos, atan, sinh, cosh)
FOUR(ONE, tanh, asinh, acosh, atanh)
FOUR(ONE, sinpi, cospi, tanpi, asinpi)
FOUR(ONE, acospi, atanpi, exp, exp2)
FOUR(ONE, exp10, expm1, log, log2)
FOUR(ONE, log10, log1p, logb, sqrt)
FOUR(ONE, cbrt, erf, erfc, lgamma)
FOUR(ONE, j0, j1, y0, y1)
FOUR(ONE, tgamma, ceil, floor, trunc)
FOUR(ONE, round, rint, nearbyint, fabs)
FOUR(TWO, atan2, pow, hypot, fmod)
FOUR(TWO, remainder, copysign, nextafter, fdim)
BOTH(TWO, fmax)
BOTH(TWO, fmin)
BOTH(OTHERS, unused)
