// LLVM's `frem`, which the back end computes from a rounded quotient, and so wrongly if that is
// large. A link may have no ROCm library to ask.
#include "embedded/device/Support.h"

/// Long division, by a divisor scaled so that each step's quotient is small and its rest exact.
SUPPLIED double __offlink_frem(double x, double y) {
  constexpr int bitsPerStep = 26;
  double rest = __builtin_fabs(x), divisor = __builtin_fabs(y);
  if (!__builtin_isfinite(x) || !(divisor > 0))
    return __builtin_nan("");
  while (rest >= divisor) {
    int gap = __builtin_amdgcn_frexp_exp(rest) - __builtin_amdgcn_frexp_exp(divisor);
    double step = __builtin_amdgcn_ldexp(divisor, gap > bitsPerStep ? gap - bitsPerStep : 0);
    rest = __builtin_fma(-__builtin_rint(rest / step), step, rest);
    if (rest < 0)
      rest += step;
  }
  return __builtin_copysign(rest, x);
}
