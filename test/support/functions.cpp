// The library's maths, arithmetic and strings agree with the host's, edge values included.

// RUN: %{split} && %{agree} -O2 && %if llvm-19 %{ %{agree} -O0 %} %else %{ true %}

//--- functions.cpp
#include "offload.h"

#ifdef __HIP__
#define BOTH __host__ __device__
#else
#define BOTH
#endif
using Size = decltype(sizeof 0);

// clang-format off
#define UNARY(X) X(sin) X(cos) X(tan) X(asin) X(acos) X(atan) X(sinh) X(cosh) X(tanh) X(asinh)      \
  X(acosh) X(atanh) X(exp) X(exp2) X(exp10) X(expm1) X(log) X(log2) X(log10) X(log1p) X(logb)       \
  X(sqrt) X(cbrt) X(erf) X(erfc) X(lgamma) X(tgamma) X(j0) X(j1) X(y0) X(y1) X(ceil) X(floor)       \
  X(trunc) X(round) X(rint) X(nearbyint) X(fabs)
#define BINARY(X) X(atan2) X(pow) X(hypot) X(fmod) X(remainder) X(copysign) X(nextafter) X(fdim)    \
  X(fmax) X(fmin)
#define COMPLEX(X) X(cexp) X(clog) X(csqrt) X(csin) X(ccos) X(ctan) X(casin) X(cacos) X(catan)      \
  X(csinh) X(ccosh) X(ctanh) X(casinh) X(cacosh) X(catanh) X(conj) X(cproj)
#define TIMES_PI(X) X(sin) X(cos) X(tan)
#define OVER_PI(X) X(asin) X(acos) X(atan)
#define DECLARE_UNARY(f) BOTH double f(double); BOTH float f##f_(float) __asm__(#f "f");
#define DECLARE_PI(f) DECLARE_UNARY(f##pi)
#define DECLARE_BINARY(f) BOTH double f(double, double); BOTH float f##f_(float, float) __asm__(#f "f");
#define DECLARE_COMPLEX(f) BOTH _Complex double f(_Complex double); BOTH _Complex float f##f_(_Complex float) __asm__(#f "f");
#define DECLARE_OTHERS(T, s) BOTH T frexp##s(T, int *), modf##s(T, T *), lgamma##s##_r(T, int *),    \
  remquo##s(T, T, int *), fma##s(T, T, T), ldexp##s(T, int), scalbn##s(T, int), scalbln##s(T, long), \
  nan##s(const char *), cabs##s(_Complex T), carg##s(_Complex T), creal##s(_Complex T), cimag##s(_Complex T); \
  BOTH void sincos##s(T, T *, T *); BOTH int ilogb##s(T); BOTH long lrint##s(T), lround##s(T);       \
  BOTH long long llrint##s(T), llround##s(T);                                                        \
  BOTH _Complex T cpow##s(_Complex T, _Complex T);
// clang-format on

BEGIN_DEVICE
extern "C" {
UNARY(DECLARE_UNARY)
TIMES_PI(DECLARE_PI)
OVER_PI(DECLARE_PI)
BINARY(DECLARE_BINARY)
COMPLEX(DECLARE_COMPLEX)
DECLARE_OTHERS(double, )
DECLARE_OTHERS(float, f)
BOTH _Complex double __muldc3(double, double, double, double),
    __divdc3(double, double, double, double);
BOTH _Complex float __mulsc3(float, float, float, float), __divsc3(float, float, float, float);
BOTH __int128 __multi3(__int128, __int128), __divti3(__int128, __int128),
    __modti3(__int128, __int128), __udivti3(__int128, __int128), __umodti3(__int128, __int128);
BOTH int abs(int), memcmp(const void *, const void *, Size), bcmp(const void *, const void *, Size),
    strcmp(const char *, const char *), strncmp(const char *, const char *, Size),
    strcasecmp(const char *, const char *), strncasecmp(const char *, const char *, Size);
BOTH long labs(long);
BOTH long long llabs(long long);
BOTH Size strlen(const char *), strnlen(const char *, Size), strspn(const char *, const char *),
    strcspn(const char *, const char *);
BOTH void *memcpy(void *, const void *, Size), *memmove(void *, const void *, Size),
    *mempcpy(void *, const void *, Size), *memccpy(void *, const void *, int, Size),
    *memset(void *, int, Size), *memchr(const void *, int, Size), *memrchr(const void *, int, Size),
    bzero(void *, Size);
BOTH char *strcpy(char *, const char *), *stpcpy(char *, const char *),
    *strcat(char *, const char *), *strncpy(char *, const char *, Size),
    *stpncpy(char *, const char *, Size), *strncat(char *, const char *, Size),
    *strchr(const char *, int), *strrchr(const char *, int), *strchrnul(const char *, int),
    *strstr(const char *, const char *), *strpbrk(const char *, const char *),
    *strtok_r(char *, const char *, char **), *strsep(char **, const char *),
    *__stpcpy_chk(char *, const char *, Size), *__strncat_chk(char *, const char *, Size, Size),
    *__stpncpy_chk(char *, const char *, Size, Size),
    *__mempcpy_chk(char *, const char *, Size, Size);
struct Division {
  long quotient, rest;
};
BOTH Division divide(long, long) __asm__("ldiv");
BOTH int strcoll(const char *, const char *);
BOTH long imaxabs(long);
BOTH Size strxfrm(char *, const char *, Size),
    hashBytes(const void *, Size, Size) __asm__("_ZSt11_Hash_bytesPKvmm");
BOTH char *strcasestr(const char *, const char *);
BOTH void *memmem(const void *, Size, const void *, Size);
}

struct Result {
  double value, tolerance;
  int line;
};
enum { mostResults = 400 };
DEVICE Result results[lanes][mostResults];

struct Results {
  Result *next;
  template <class T> BOTH NOINLINE void add(T value, int line = __builtin_LINE()) {
    *next++ = {double(value), sizeof value == sizeof(float) ? 2e-5 : 1e-12, line};
  }
  template <class T> BOTH void addParts(T value, int line = __builtin_LINE()) {
    add(__real__ value, line), add(__imag__ value, line);
  }
};

BOTH double edge(unsigned number) {
  constexpr double infinity = __builtin_inf();
  const double values[] = {
      0.0, -0.0, 1, -1, 0.5, -2.5, 3.25, 17.75, infinity, -infinity, __builtin_nan("")};
  return values[number % 11];
}

// clang-format off
#define CALL_UNARY(f) out.add(f(x)), out.add(f##f_(x));
#define CALL_BINARY(f) out.add(f(x, y)), out.add(f##f_(x, y));
#define CALL_COMPLEX(f) out.addParts(f(z)), out.addParts(f##f_(z));
#if defined(__HIP_DEVICE_COMPILE__) || (defined(_OPENMP) && defined(__AMDGPU__))
#define CALL_TIMES_PI(f) out.add(f##pi(real / 8)), out.add(f##pif_(real / 8));
#define CALL_OVER_PI(f) out.add(f##pi(real / 8)), out.add(f##pif_(real / 8));
#else
#define CALL_TIMES_PI(f) out.add(f(real / 8 * pi)), out.add(float(f(real / 8 * pi)));
#define CALL_OVER_PI(f) out.add(f(real / 8) / pi), out.add(float(f(real / 8) / pi));
#endif
#define CALL_OTHERS(T, s, letter) {                                                                  \
  int whole = 0; T part = 0, other = 0;                                                              \
  out.add(frexp##s(x, &whole)), out.add(__builtin_isfinite(x) ? whole : 0);                          \
  out.add(modf##s(x, &part)), out.add(part), out.add(lgamma##s##_r(real, &whole)), out.add(whole);   \
  out.add(remquo##s(real, imaginary, &whole)), out.add(whole % 8), out.add(fma##s(x, y, real));      \
  out.add(ldexp##s(x, 3)), out.add(scalbn##s(x, -2000)), out.add(scalbln##s(x, 1L << 40));           \
  sincos##s(x, &part, &other), out.add(part), out.add(other), out.add(ilogb##s(real)), out.add(nan##s("")); \
  out.add(lrint##s(real * 8)), out.add(llrint##s(real)), out.add(lround##s(real * 8)), out.add(llround##s(real)); \
  out.add(cabs##s(edges)), out.add(carg##s(edges)), out.add(creal##s(z)), out.add(cimag##s(z)); \
  out.addParts(cpow##s(z, power));                                                            \
  out.addParts(__mul##letter##c3(x, y, edge(lane * 7), real)), out.addParts(__div##letter##c3(x, y, real, imaginary)); \
  out.addParts(__div##letter##c3(real, imaginary, x, y)); }
// clang-format on

BOTH void computeMaths(Results &out, unsigned lane) {
  constexpr double pi = 3.14159265358979323846;
  unsigned row = lane / 11;
  double x = edge(lane), y = edge(row), real = lane % 11 * 0.625 - 3.0625,
         imaginary = row * 0.375 - 2.0625;
  _Complex double z = {real, imaginary}, edges = {x, y}, power = {1.5, -0.25};
  UNARY(CALL_UNARY)
  BINARY(CALL_BINARY)
  COMPLEX(CALL_COMPLEX)
  TIMES_PI(CALL_TIMES_PI)
  OVER_PI(CALL_OVER_PI)
  CALL_OTHERS(double, , d)
  CALL_OTHERS(float, f, s)
  out.addParts(__divdc3(real * 1e300, 1e300, 1e300, imaginary * 1e300));
  // The back end cannot select these intrinsics.
  out.add(__builtin_elementwise_sin(x)), out.add(__builtin_elementwise_pow(x, y));
  out.add(__builtin_elementwise_tan(float(x))), out.add(__builtin_powi(x, int(lane % 7) - 3));
  // These it selects, but gets wrong.
  out.add(__builtin_elementwise_pow(float(x), float(y))),
      out.add(__builtin_powif(x, int(lane % 7) - 3));
  out.add(__builtin_elementwise_pow(float(real), float(lane % 5)));
  out.add(__builtin_fmod(x, y)), out.add(__builtin_fmod(real * 1e300, imaginary * 1.1));
  out.add(__builtin_fmodf(real * 1e10, imaginary)),
      out.add(__builtin_fmod(real, 3e-320) * 1e300 * 1e20);
  using Pair = double __attribute__((ext_vector_type(2)));
  out.add(__builtin_elementwise_exp(Pair{x, y}).y);
}

BOTH void computeExactly(Results &out, unsigned lane) {
  __int128 wide = -(__int128(lane * 2654435761U + 1) << (lane % 90)), small = lane * 977L - 30000;
  const __int128 products[] = {__multi3(wide, small),  __divti3(wide, small),
                               __modti3(wide, small),  __udivti3(wide, small),
                               __umodti3(wide, small), wide / (small + 1)};
  for (__int128 each : products)
    out.add(long(each % 1000003));
  out.add(abs(int(small))), out.add(labs(small)), out.add(llabs(small)), out.add(imaxabs(small));
  out.add(long(hashBytes(&wide, lane % 17, lane) % 1000003));
  out.add(int(__builtin_elementwise_pow(float(lane % 11), float(lane % 7))));
  out.add(divide(small, 7).quotient), out.add(divide(small, 7).rest);

  const char *const words[] = {"",       "a",    "A",  "ab", "abc", "abcabc",
                               "b,c;;d", "\xff", "bc", ",;", "aB"};
  const char *a = words[lane % 11], *b = words[lane / 11 % 11];
  Size n = lane % 4, shared = strlen(a) < strlen(b) ? strlen(a) : strlen(b);
  const int orders[] = {strcmp(a, b),           strcoll(a, b),        strncmp(a, b, n),
                        strcasecmp(a, b),       strncasecmp(a, b, n), memcmp(a, b, shared),
                        bcmp(a, b, shared) != 0};
  for (int order : orders)
    out.add((order > 0) - (order < 0));
  out.add(strnlen(a, n)), out.add(strspn(a, b)), out.add(strcspn(a, b));
  const void *const places[] = {strcasestr(a, b),
                                memmem(a, strlen(a), b, strlen(b)),
                                strchr(a, *b),
                                strrchr(a, *b),
                                strchrnul(a, *b),
                                strstr(a, b),
                                strpbrk(a, b),
                                memchr(a, *b, strlen(a)),
                                memrchr(a, *b, strlen(a))};
  for (const void *found : places)
    out.add(found ? static_cast<const char *>(found) - a : -1);

  char buffer[32], *rest = nullptr;
  auto record = [&](const void *returned) {
    unsigned hash = returned ? static_cast<const char *>(returned) - buffer : 99;
    for (char c : buffer)
      hash = hash * 31 + c;
    out.add(long(hash));
  };
  record(memset(buffer, 'x', sizeof buffer)), record(strcpy(buffer, a)), record(strcat(buffer, b));
  record(strncat(buffer, a, n)), record(memmove(buffer + n, buffer + 1, 9)),
      record(stpcpy(buffer, b));
  record(strncpy(buffer, a, n + 2)), record(stpncpy(buffer, b, n)),
      record(memcpy(buffer, a, shared));
  record(mempcpy(buffer, b, shared)), record(memccpy(buffer, a, *b, strlen(a))),
      bzero(buffer + 3, n);
  record(buffer), strcpy(buffer, a), record(strtok_r(buffer, b, &rest)),
      record(strtok_r(nullptr, b, &rest));
  rest = strcpy(buffer, a), record(strsep(&rest, b)), record(strsep(&rest, b));
  out.add(strxfrm(buffer, a, 9)), record(buffer);
  record(__stpcpy_chk(buffer, a, 7)), record(__strncat_chk(buffer, b, n, 10));
  record(__stpncpy_chk(buffer, b, n, 3)), record(__mempcpy_chk(buffer, a, shared, 6));
}

BOTH void compute(Result *row, unsigned lane) {
  Results out{row};
  computeMaths(out, lane);
  computeExactly(out, lane);
}
END_DEVICE

KERNEL(computeAll) { return compute(results[lane], lane), 1; }

bool agrees(Result got, Result wanted) {
  if (__builtin_isnan(wanted.value) || __builtin_isinf(wanted.value))
    return __builtin_isnan(wanted.value) ? __builtin_isnan(got.value) : got.value == wanted.value;
  return __builtin_fabs(got.value - wanted.value) <=
         wanted.tolerance * (0.1 + __builtin_fabs(wanted.value));
}

int main() {
  RUN(computeAll);
  static Result got[lanes][mostResults], wanted[mostResults];
  READ_FROM_HOST(results, got);
  unsigned compared = 0;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    compute(wanted, lane);
    for (unsigned i = 0; wanted[i].line != 0; ++i, ++compared)
      if (!agrees(got[lane][i], wanted[i]))
        printf("line %d, result %u, lane %u: %g for %g\n", wanted[i].line, i, lane,
               got[lane][i].value, wanted[i].value);
  }
  printf("%u compared\n", compared);
}
