// Operators for which compilers call a helper. Complex infinities follow annex G of the C standard.
#include "embedded/device/Support.h"

namespace {

template <class Real> struct Parts {
  Real real, imaginary;

  bool isInfinite() const { return __builtin_isinf(real) || __builtin_isinf(imaginary); }
  bool isFinite() const { return __builtin_isfinite(real) && __builtin_isfinite(imaginary); }
  bool isLost() const { return __builtin_isnan(real) && __builtin_isnan(imaginary); }
  Parts conjugate() const { return {real, -imaginary}; }
  Parts times(Real factor) const { return {real * factor, imaginary * factor}; }
  Parts times(Parts other) const {
    return {real * other.real - imaginary * other.imaginary,
            real * other.imaginary + imaginary * other.real};
  }

  /// Which way an infinite number points, or a finite one without its NaNs.
  Parts direction() const {
    auto part = [&](Real x) -> Real {
      if (isInfinite())
        return __builtin_copysign(__builtin_isinf(x) ? 1 : 0, x);
      return __builtin_isnan(x) ? __builtin_copysign(0, x) : x;
    };
    return {part(real), part(imaginary)};
  }
};

template <class Real> Parts<Real> multiply(Parts<Real> x, Parts<Real> y) {
  Parts<Real> product = x.times(y);
  if (!product.isLost())
    return product;
  bool overflows = Parts<Real>{x.real * y.real, x.imaginary * y.imaginary}.isInfinite() ||
                   Parts<Real>{x.real * y.imaginary, x.imaginary * y.real}.isInfinite();
  return x.isInfinite() || y.isInfinite() || overflows
             ? x.direction().times(y.direction()).times(__builtin_inf())
             : product;
}

/// By a power of two, so that the larger part is near 1 and no product overflows.
Parts<double> normalize(Parts<double> x, int &exponent) {
  double larger = __builtin_fmax(__builtin_fabs(x.real), __builtin_fabs(x.imaginary));
  exponent = __builtin_amdgcn_frexp_exp(larger);
  return {__builtin_amdgcn_ldexp(x.real, -exponent),
          __builtin_amdgcn_ldexp(x.imaginary, -exponent)};
}

Parts<double> divide(Parts<double> x, Parts<double> y) {
  int above = 0, below = 0;
  Parts<double> divisor = normalize(y, below);
  Parts<double> top = normalize(x, above).times(divisor.conjugate());
  double bottom = divisor.real * divisor.real + divisor.imaginary * divisor.imaginary;
  Parts<double> quotient = {__builtin_amdgcn_ldexp(top.real / bottom, above - below),
                            __builtin_amdgcn_ldexp(top.imaginary / bottom, above - below)};
  if (!quotient.isLost())
    return quotient;
  if (bottom == 0 && !x.isLost())
    return x.times(__builtin_copysign(__builtin_inf(), y.real));
  if (x.isInfinite() && y.isFinite())
    return x.direction().times(divisor.conjugate()).times(__builtin_inf());
  if (y.isInfinite() && x.isFinite())
    return normalize(x, above).times(y.direction().conjugate()).times(0);
  return quotient;
}

template <class Real, class Integer> Parts<Real> raise(Parts<Real> base, Integer exponent) {
  Parts<Real> power = {1, 0};
  for (Integer rest = exponent; rest != 0; rest /= 2, base = multiply(base, base))
    if (rest % 2 != 0)
      power = multiply(power, base);
  if (exponent >= 0)
    return power;
  Parts<double> inverse = divide({1, 0}, {power.real, power.imaginary});
  return {static_cast<Real>(inverse.real), static_cast<Real>(inverse.imaginary)};
}

template <class Real> Real raiseReal(Real base, int exponent) {
  Real power = 1;
  for (int rest = exponent; rest != 0; rest /= 2, base *= base)
    if (rest % 2 != 0)
      power *= base;
  return exponent < 0 ? 1 / power : power;
}

} // namespace

#define FOR_TYPE(Real, letter, fortranLetter)                                                      \
  namespace {                                                                                      \
  _Complex Real as_##letter(auto parts) {                                                          \
    return {static_cast<Real>(parts.real), static_cast<Real>(parts.imaginary)};                    \
  }                                                                                                \
  }                                                                                                \
  SUPPLIED _Complex Real __mul##letter##c3(Real a, Real b, Real c, Real d) {                       \
    return as_##letter(multiply<Real>({a, b}, {c, d}));                                            \
  }                                                                                                \
  SUPPLIED _Complex Real __div##letter##c3(Real a, Real b, Real c, Real d) {                       \
    return as_##letter(divide({a, b}, {c, d}));                                                    \
  }                                                                                                \
  SUPPLIED Real __powi##letter##f2(Real base, int exponent) { return raiseReal(base, exponent); }  \
  SUPPLIED _Complex Real _FortranA##fortranLetter##powi(_Complex Real z, int32_t exponent) {       \
    return as_##letter(raise(Parts<Real>{__real__ z, __imag__ z}, exponent));                      \
  }                                                                                                \
  SUPPLIED _Complex Real _FortranA##fortranLetter##powk(_Complex Real z, int64_t exponent) {       \
    return as_##letter(raise(Parts<Real>{__real__ z, __imag__ z}, exponent));                      \
  }

FOR_TYPE(float, s, c)
FOR_TYPE(double, d, z)

// The back end expands these operators itself, so only other compilers' code calls the helpers.
using Wide = __int128;
using UnsignedWide = unsigned __int128;
SUPPLIED Wide __multi3(Wide a, Wide b) { return static_cast<UnsignedWide>(a) * b; }
SUPPLIED Wide __divti3(Wide a, Wide b) { return a / b; }
SUPPLIED Wide __modti3(Wide a, Wide b) { return a % b; }
SUPPLIED UnsignedWide __udivti3(UnsignedWide a, UnsignedWide b) { return a / b; }
SUPPLIED UnsignedWide __umodti3(UnsignedWide a, UnsignedWide b) { return a % b; }

SUPPLIED int abs(int x) { return x < 0 ? -x : x; }
SUPPLIED long labs(long x) { return x < 0 ? -x : x; }
SUPPLIED intmax_t imaxabs(intmax_t x) { return labs(x); }
SUPPLIED long long llabs(long long x) { return x < 0 ? -x : x; }

#define DIVISION(name, Integer)                                                                    \
  struct name##_t {                                                                                \
    Integer quot, rem;                                                                             \
  };                                                                                               \
  SUPPLIED name##_t name(Integer a, Integer b) { return {a / b, a % b}; }
DIVISION(div, int)
DIVISION(ldiv, long)
DIVISION(lldiv, long long)

/// The back end's power goes through a logarithm, so it is right only for a positive base.
SUPPLIED float __offlink_powf(float base, float exponent) {
  if (exponent == 0 || base == 1 || (base == -1 && __builtin_isinf(exponent)))
    return 1;
  auto isWhole = [](float x) { return __builtin_truncf(x) == x; };
  // Whole powers are expected to be exact.
  if (isWhole(exponent) && __builtin_fabsf(exponent) <= 64)
    return raiseReal<double>(base, static_cast<int>(exponent));
  if (base < 0 && !__builtin_isinf(base) && !isWhole(exponent))
    return __builtin_nanf("");
  float size = __builtin_elementwise_pow(__builtin_fabsf(base), exponent);
  return isWhole(exponent) && !isWhole(exponent / 2) ? __builtin_copysignf(size, base) : size;
}
