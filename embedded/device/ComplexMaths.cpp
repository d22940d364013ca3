// The functions of <complex.h>. ROCm's device library has most, for pairs in vectors.
#include "embedded/device/Support.h"

using Pair32 = float __attribute__((ext_vector_type(2)));
using Pair64 = double __attribute__((ext_vector_type(2)));

#define ONE(name, Real, suffix, bits)                                                              \
  extern "C" Pair##bits __ocml_##name##_f##bits(Pair##bits);                                       \
  SUPPLIED _Complex Real name##suffix(_Complex Real z) {                                           \
    Pair##bits result = __ocml_##name##_f##bits(Pair##bits{__real__ z, __imag__ z});               \
    return {result.x, result.y};                                                                   \
  }

#define OTHERS(unused, Real, suffix, bits)                                                         \
  extern "C" Real __ocml_hypot_f##bits(Real, Real);                                                \
  extern "C" Real __ocml_atan2_f##bits(Real, Real);                                                \
  SUPPLIED Real creal##suffix(_Complex Real z) { return __real__ z; }                              \
  SUPPLIED Real cimag##suffix(_Complex Real z) { return __imag__ z; }                              \
  SUPPLIED Real cabs##suffix(_Complex Real z) {                                                    \
    return __ocml_hypot_f##bits(__real__ z, __imag__ z);                                           \
  }                                                                                                \
  SUPPLIED Real carg##suffix(_Complex Real z) {                                                    \
    return __ocml_atan2_f##bits(__imag__ z, __real__ z);                                           \
  }                                                                                                \
  SUPPLIED _Complex Real conj##suffix(_Complex Real z) { return {__real__ z, -__imag__ z}; }       \
  SUPPLIED _Complex Real cproj##suffix(_Complex Real z) {                                          \
    if (!__builtin_isinf(__real__ z) && !__builtin_isinf(__imag__ z))                              \
      return z;                                                                                    \
    return {__builtin_inf##suffix(), __builtin_copysign##suffix(0, __imag__ z)};                   \
  }                                                                                                \
  SUPPLIED _Complex Real cpow##suffix(_Complex Real base, _Complex Real exponent) {                \
    return cexp##suffix(exponent * clog##suffix(base));                                            \
  }

#define BOTH(define, name) define(name, float, f, 32) define(name, double, , 64)
#define THREE(a, b, c) BOTH(ONE, a) BOTH(ONE, b) BOTH(ONE, c)

THREE(cexp, clog, csqrt)
THREE(csin, ccos, ctan)
THREE(casin, cacos, catan)
THREE(csinh, ccosh, ctanh)
THREE(casinh, cacosh, catanh)
BOTH(OTHERS, unused)
