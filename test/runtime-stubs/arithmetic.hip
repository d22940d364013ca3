// The host's processor judges the interpreter: the same C++ runs on both, for every operation at
// every width, on edge values and seeded random ones. Each runs once with a different value in each
// lane, for the vector unit, and once with one value for the wave, for the scalar unit.

// RUN: %{setup}
// DEFINE: %{compile} = %{hip-chosen} -std=c++20 -ffp-contract=off -fwrapv %s -lamdhip64
// RUN: %{compile} -O2 -o optimised && %{offlink-run} ./optimised | FileCheck %s
// RUN: %{compile} -O0 -c -o plain.o && %{hip-chosen} plain.o -lamdhip64 -o plain
// RUN: %{offlink-run} ./plain | FileCheck %s

// CHECK-NOT: differs
// CHECK: compared 16 types

#include "mini-hip.h"

#define BOTH __host__ __device__ __attribute__((always_inline)) inline

using Word = unsigned long long;
template <class T, int N> using Vector = T __attribute__((ext_vector_type(N)));
constexpr unsigned maxResults = 64, cases = 1024;

template <class T> BOTH T fromWord(Word word) {
  T value;
  __builtin_memcpy(&value, &word, sizeof value);
  return value;
}

struct Results {
  Word values[maxResults];
  unsigned count = 0;

  /// Which NaN comes out is left open.
  template <class T> BOTH void add(T value) {
    Word word = 0;
    __builtin_memcpy(&word, &value, sizeof value);
    if constexpr (__is_floating_point(T))
      word = value != value ? -1 : word;
    values[count++] = word;
  }
  template <class T, int N> BOTH void add(Vector<T, N> value) {
    for (int i = 0; i < N; ++i)
      add(T(value[i]));
  }
  template <class... T> BOTH void addAll(T... values) { (add(values), ...); }
};

BOTH Word swapBytes(Word word) {
#if defined(__GFX11__) && __clang_major__ > 20 && !defined(__OPTIMIZE__)
  // LLVM 22's back end copies only 16 bits of each half for the 64-bit builtin.
  return Word(__builtin_bswap32(word)) << 32 | __builtin_bswap32(word >> 32);
#else
  return __builtin_bswap64(word);
#endif
}

template <class T> struct Integer {
  static BOTH void compute(Results &out, Word x, Word y, Word z) {
    using U = __make_unsigned(T);
    T a = x, b = y, c = z, divisor = b == 0 || b == T(-1) ? 3 : b, wrapped;
    unsigned width = 8 * sizeof(T), n = U(b) % width;
    out.addAll(T(a + b), T(a - b), T(a * b), T(a * b + c), T(a + b + c), T(a / divisor),
               T(a % divisor), T(a / 7), T(a & ~b), T(a | b | c), T(~(a ^ b)),
               T((a & b) | (~a & c)), T(U(a) << n), T(a >> n), T((U(a) << 3) + b), T((a ^ b) + c),
               T((a >> 3) & 15), U(U(a) << n | U(a) >> (width - n) % width),
               a<b, a <= b, a == c, a> b ? a : b, a < b ? (a < c ? a : c) : (b < c ? b : c),
               T(a < 0 ? -a : a), float(a), double(a), _Float16(T(a % 2000)), (long long)a * b,
               (long long)(signed char)a, __builtin_popcountll(U(a)), __builtin_clzll(U(a) | 1),
               __builtin_ffsll(U(a)), __builtin_bitreverse64(U(a)), swapBytes(U(a)),
               __builtin_add_overflow(a, b, &wrapped), __builtin_sub_overflow(a, b, &wrapped),
               (x & 0xffffff) * (y & 0xffffff));
    // LLVM 23's back end takes the wrong half of a 16-bit product for this.
    if constexpr (sizeof(T) != 2 || __clang_major__ != 23)
      out.add(__builtin_mul_overflow(a, b, &wrapped));
  }
};

template <class T> struct Float {
  static BOTH void compute(Results &out, Word x, Word y, Word z) {
    // A double's exponent lies in the upper half, and the edge values vary the lower.
    auto make = [](Word word) {
      return fromWord<T>(sizeof(T) == 8 ? word << 32 | word >> 32 : word);
    };
    T a = make(x), b = make(y), c = make(z), small = a > -3e4 && a < 3e4 ? a : T(1.5);
    out.addAll(T(a + b), T(a - b), T(a * b), T(a / b), T(-a * T(0.5)), T(a + T(3.7)),
               __builtin_elementwise_abs(a), __builtin_elementwise_copysign(a, b),
               __builtin_elementwise_floor(a), __builtin_elementwise_ceil(a),
               __builtin_elementwise_trunc(a), __builtin_elementwise_rint(a),
               __builtin_elementwise_round(a), __builtin_elementwise_sqrt(a), a < b, a >= b, a != c,
               !(a > b), __builtin_isunordered(a, b), __builtin_islessgreater(a, b),
               __builtin_isnormal(a), !!__builtin_isinf(a), __builtin_isfinite(a), a < b ? c : a,
               float(a), double(a), _Float16(float(a)), int(small), short(small), (long long)small,
               unsigned(small < 0 ? -small : small), __builtin_elementwise_max(small, T(2)),
               __builtin_ldexp(a, int(y % 64) - 32));
    // The host computes a half's fused multiply-add in single precision, which rounds twice.
    if constexpr (sizeof(T) > 2)
      out.add(__builtin_elementwise_fma(a, b, c));
  }
};

template <class T, int N> struct Packed {
  static BOTH void compute(Results &out, Word x, Word y, Word z) {
    using V = Vector<T, N>;
    V a = fromWord<V>(x), b = fromWord<V>(y), c = fromWord<V>(z);
    out.addAll(a + b, a - c, a * b, -a * b.x, a + T(1), a * T(4), a < b ? a : c);
    if constexpr (!__is_floating_point(T))
      out.addAll(a * b + c, a >> (b & T(7)), a << (b & T(7)), __builtin_elementwise_max(a, b),
                 __builtin_elementwise_add_sat(a, b), __builtin_elementwise_sub_sat(a, b));
  }
};

template <class Family, bool uniform> __global__ void compute(const Word *in, Results *out) {
  unsigned index = uniform ? blockIdx.x : blockIdx.x * blockDim.x + threadIdx.x;
  Word x = in[3 * index], y = in[3 * index + 1], z = in[3 * index + 2];
  out[index].count = 0;
  Family::compute(out[index], x, y, z);
}

Word nextInput() {
  static Word state = 1;
  constexpr Word edges[] = {0,          1,          2,          0x7f,       0x80,       0xff,
                            0x3c00,     0x7c00,     0x7fff,     0x8000,     0xffff,     0x800000,
                            0x3f800000, 0x7f800000, 0x7fffffff, 0x80000000, 0xffffffff, 0x7ff00000,
                            1ull << 63, ~0ull,      ~0ull >> 1, 1ull << 32, 0x40490fdb, 0xc0200000};
  state = state * 6364136223846793005 + 1442695040888963407;
  return state >> 63 ? edges[(state >> 40) % (sizeof edges / sizeof *edges)]
                     : state ^ state << 13 >> 7;
}

template <class Family> int compare() {
  static Word in[3 * cases];
  static Results got[cases];
  Word *deviceIn;
  Results *deviceOut;
  for (Word &word : in)
    word = nextInput();
  hipMalloc(&deviceIn, sizeof in), hipMalloc(&deviceOut, sizeof got);
  hipMemcpy(deviceIn, in, sizeof in);
  for (int uniform = 0; uniform < 2; ++uniform) {
    hipMemset(deviceOut, 0xee, sizeof got);
    if (uniform)
      compute<Family, true><<<cases / 4, 1>>>(deviceIn, deviceOut);
    else
      compute<Family, false><<<cases / 128, 128>>>(deviceIn, deviceOut);
    hipMemcpy(got, deviceOut, sizeof got);
    for (unsigned i = 0; i < (uniform ? cases / 4 : cases); ++i) {
      Results wanted;
      Family::compute(wanted, in[3 * i], in[3 * i + 1], in[3 * i + 2]);
      for (unsigned k = 0; k < wanted.count; ++k)
        if (got[i].values[k] != wanted.values[k])
          printf("%s, uniform %d: result %u of (%llx, %llx, %llx) differs: %llx, not %llx\n",
                 __PRETTY_FUNCTION__, uniform, k, in[3 * i], in[3 * i + 1], in[3 * i + 2],
                 got[i].values[k], wanted.values[k]);
    }
  }
  return 1;
}

template <class... Families> void compareAll() {
  printf("compared %d types\n", (compare<Families>() + ...));
}

int main() {
  compareAll<Integer<signed char>, Integer<unsigned char>, Integer<short>, Integer<unsigned short>,
             Integer<int>, Integer<unsigned>, Integer<long long>, Integer<Word>, Float<_Float16>,
             Float<float>, Float<double>, Packed<unsigned char, 4>, Packed<short, 2>,
             Packed<unsigned short, 4>, Packed<_Float16, 2>, Packed<float, 2>>();
}
