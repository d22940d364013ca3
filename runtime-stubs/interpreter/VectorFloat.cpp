// The vector ALU's operations on floats. Where hardware approximates (reciprocals, roots,
// logarithms, sines), the host's more exact result stands in.

#include "runtime-stubs/interpreter/VectorTable.h"

#include <cmath>

using llvm::StringRef;

namespace offlink::stubs {
namespace {

/// The host type in which T is computed.
template <class T> using Real = std::conditional_t<std::is_same_v<T, Half>, double, T>;

/// The fields of an IEEE format.
template <class T> struct Format {
  using Bits = BitsOf<T>;
  static constexpr unsigned fractionBits = sizeof(T) == 2 ? 10 : sizeof(T) == 4 ? 23 : 52;
  static constexpr Bits sign = Bits(1) << (8 * sizeof(T) - 1);
  static constexpr Bits smallestNormal = Bits(1) << fractionBits;
  static constexpr Bits infinity = sign - smallestNormal;
  static constexpr Bits quiet = smallestNormal >> 1;
};

/// The bit of v_cmp_class's mask that stands for `value`.
template <class T> unsigned classOf(T value) {
  using F = Format<T>;
  BitsOf<T> magnitude = toBits(value) & ~F::sign;
  if (magnitude > F::infinity)
    return magnitude & F::quiet ? 1 : 0;
  unsigned size = (magnitude != 0) + (magnitude >= F::smallestNormal) + (magnitude == F::infinity);
  return toBits(value) & F::sign ? 5 - size : 6 + size;
}

/// A quiet NaN loses to a number, a signalling one wins, and -0 is less than +0.
template <class T> [[gnu::noinline]] T extreme(T a, T b, bool greatest) {
  for (T operand : {a, b})
    if (classOf(operand) == 0)
      return fromBits<T>(toBits(operand) | Format<T>::quiet);
  Real<T> x = a, y = b;
  if (std::isnan(x) || std::isnan(y))
    return std::isnan(x) ? b : a;
  bool firstIsLess = x == y ? std::signbit(x) : x < y;
  return firstIsLess == greatest ? b : a;
}

template <class T> T least(T a, T b) { return extreme(a, b, false); }
template <class T> T greatest(T a, T b) { return extreme(a, b, true); }

template <class T> T fraction(T value) {
  T belowOne = fromBits<T>(toBits(T(1)) - 1), rest = value - std::floor(Real<T>(value));
  return rest > belowOne ? belowOne : rest;
}

template <class T> std::pair<T, int> split(T value) {
  int exponent = 0;
  T mantissa = std::isfinite(Real<T>(value)) ? T(std::frexp(Real<T>(value), &exponent)) : value;
  return {mantissa, exponent};
}

/// sin(2 pi x), exact at every quarter turn.
double sineOfTurns(double turns) {
  double reduced = std::remainder(turns, 1.0);
  if (std::abs(reduced) > 0.25)
    reduced = std::copysign(0.5, reduced) - reduced;
  return std::sin(2 * M_PI * reduced);
}

/// 53 bits of 2/pi, from far enough down to matter when `value` is reduced by it.
double segmentOfTwoOverPi(double value, uint32_t segment) {
  static constexpr uint64_t digits[] = {
      0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
      0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
      0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
      0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
      0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
  constexpr int digitsInHardware = 1201;
  int exponent = toBits(value) >> 52 & 0x7ff;
  int first = (segment & 31) * 53 + std::max(exponent - 1077, 0);
  uint64_t bits = 0;
  for (int at = first; at < first + 53; ++at)
    bits = bits << 1 | (at < digitsInHardware && (digits[at / 64] >> (63 - at % 64) & 1));
  return std::ldexp(double(bits), -53 - first + (exponent >= 1968 ? 128 : 0));
}

template <class T> void addAllFormats(VectorTable &table, StringRef format) {
  using R = Real<T>;
  using Exponent = std::conditional_t<sizeof(T) == 2, int16_t, int32_t>;
  table.add("add_", format, [](T a, T b) -> T { return a + b; });
  table.add("mul_", format, [](T a, T b) -> T { return a * b; });
  table.add("fma_", format, [](T a, T b, T c) -> T { return std::fma(R(a), R(b), R(c)); });
  table.add("min_", format, [](T a, T b) { return least(a, b); });
  table.add("max_", format, [](T a, T b) { return greatest(a, b); });
  table.add("floor_", format, [](T a) -> T { return std::floor(R(a)); });
  table.add("ceil_", format, [](T a) -> T { return std::ceil(R(a)); });
  table.add("trunc_", format, [](T a) -> T { return std::trunc(R(a)); });
  table.add("rndne_", format, [](T a) -> T { return roundeven(a); });
  table.add("fract_", format, [](T a) { return fraction(a); });
  table.add("rcp_", format, [](T a) -> T { return 1 / a; });
  table.add("sqrt_", format, [](T a) -> T { return std::sqrt(R(a)); });
  table.add("rsq_", format, [](T a) -> T { return 1 / std::sqrt(double(a)); });
  table.add("ldexp_", format, [](T a, Exponent n) -> T { return std::ldexp(R(a), n); });
  table.add("frexp_mant_", format, [](T a) { return split(a).first; });
  table.add(sizeof(T) == 2 ? "frexp_exp_i16_" : "frexp_exp_i32_", format,
            [](T a) { return Exponent(split(a).second); });
  table.add("compare_", format,
            [](T a, T b, uint32_t set) { return bool(relationOf<R>(a, b) & set); });
  table.add("class_", format,
            [](T a, std::make_unsigned_t<Exponent> set) { return bool(set >> classOf(a) & 1); });
  // A division ends with this instruction, which is given the original operands again. Dividing
  // them here gives the right quotient whatever the steps before did.
  table.add("div_fixup_", format,
            [](T, T denominator, T numerator) -> T { return numerator / denominator; });
}

template <class T> void addHalfAndSingle(VectorTable &table, StringRef format) {
  table.add("sub_", format, [](T a, T b) -> T { return a - b; });
  table.add("subrev_", format, [](T a, T b) -> T { return b - a; });
  table.add("mad_", format, [](T a, T b, T c) -> T { return T(a * b) + c; });
  table.add("min3_", format, [](T a, T b, T c) { return least(least(a, b), c); });
  table.add("max3_", format, [](T a, T b, T c) { return greatest(greatest(a, b), c); });
  table.add("minmax_", format, [](T a, T b, T c) { return greatest(least(a, b), c); });
  table.add("maxmin_", format, [](T a, T b, T c) { return least(greatest(a, b), c); });
  table.add("med3_", format, [](T a, T b, T c) {
    if (std::isnan(Real<T>(a)) || std::isnan(Real<T>(b)) || std::isnan(Real<T>(c)))
      return least(least(a, b), c);
    return greatest(least(a, b), least(greatest(a, b), c));
  });
  table.add("exp_", format, [](T a) -> T { return std::exp2(double(a)); });
  table.add("log_", format, [](T a) -> T { return std::log2(double(a)); });
  table.add("sin_", format, [](T a) -> T { return sineOfTurns(a); });
  table.add("cos_", format,
            [](T a) -> T { return sineOfTurns(0.25 - std::remainder(double(a), 1.0)); });
}

template <class T> void addSingleAndDouble(VectorTable &table, StringRef format) {
  table.add("div_scale_", format, [](T a, T, T) { return Flagged<T>{a, false}; });
  table.add("cvt_i32_", format, [](T a) { return saturate<int32_t>(a); });
  table.add("cvt_u32_", format, [](T a) { return saturate<uint32_t>(a); });
  std::string toThisFormat = "cvt_" + format.str();
  table.add(toThisFormat, "_i32", [](int32_t a) { return T(a); });
  table.add(toThisFormat, "_u32", [](uint32_t a) { return T(a); });
}

Half roundTowardZero(float value) {
  Half nearest = value;
  nearest.bits -= std::abs(double(nearest)) > std::abs(value);
  return nearest;
}

/// Maps [-1, 1] or [0, 1] onto the range of T.
template <class T> uint32_t normalised(double value) {
  double scaled = std::max(value, -1.0) * std::numeric_limits<T>::max();
  return toBits(saturate<T>(roundeven(scaled)));
}

template <class T> void addNormalising(VectorTable &table, const std::string &type) {
  table.add("cvt_norm_" + type, "_f16", [](Half a) { return uint16_t(normalised<T>(a)); });
  table.add("cvt_pknorm_" + type, "_f16",
            [](Half a, Half b) { return normalised<T>(a) | normalised<T>(b) << 16; });
  table.add("cvt_pknorm_" + type, "_f32",
            [](float a, float b) { return normalised<T>(a) | normalised<T>(b) << 16; });
  for (const char *from : {"_f16", "_f32"})
    table.alias("cvt_pknorm_" + type + from, {("cvt_pk_norm_" + type + from).c_str()});
  table.add("cvt_pk_" + type, "_f32", [](float a, float b) {
    return toBits(saturate<T>(a)) | uint32_t(toBits(saturate<T>(b))) << 16;
  });
  table.add("cvt_" + type, "_f16", [](Half a) { return saturate<T, double>(a); });
  table.add("cvt_f16_", type, [](T a) { return Half(a); });
}

void addConversions(VectorTable &table) {
  table.add("cvt_f32_f64", [](double a) { return float(a); });
  table.add("cvt_f64_f32", [](float a) { return double(a); });
  table.add("cvt_f16_f32", [](float a) { return Half(a); });
  table.add("cvt_f32_f16", [](Half a) { return float(a); });
  table.add("cvt_rpi_i32_f32", [](float a) { return saturate<int32_t>(std::floor(a + 0.5)); });
  table.add("cvt_flr_i32_f32", [](float a) { return saturate<int32_t>(std::floor(a)); });
  table.add("cvt_off_f32_i4", [](int32_t a) { return float(extractField(a, 0, 4)) / 16; });
  table.add("cvt_f32_ubyte0", [](uint32_t a) { return float(a & 0xff); });
  table.add("cvt_f32_ubyte1", [](uint32_t a) { return float(a >> 8 & 0xff); });
  table.add("cvt_f32_ubyte2", [](uint32_t a) { return float(a >> 16 & 0xff); });
  table.add("cvt_f32_ubyte3", [](uint32_t a) { return float(a >> 24); });
  table.add("cvt_pk_u8_f32", [](float a, uint32_t byte, uint32_t old) {
    unsigned at = 8 * (byte & 3);
    return (old & ~(0xffu << at)) | uint32_t(saturate<uint8_t>(roundeven(a))) << at;
  });
  table.add("cvt_pkrtz_f16_f32",
            [](float a, float b) { return HalfPair{roundTowardZero(a), roundTowardZero(b)}; });
  table.add("pack_b32_f16", [](Half a, Half b) { return HalfPair{a, b}; });
  addNormalising<int16_t>(table, "i16");
  addNormalising<uint16_t>(table, "u16");
}

/// Zero times anything is zero.
float legacyProduct(float a, float b) { return a == 0 || b == 0 ? 0 : a * b; }

} // namespace

void addFloatOperations(VectorTable &table) {
  addAllFormats<Half>(table, "f16");
  addAllFormats<float>(table, "f32");
  addAllFormats<double>(table, "f64");
  addHalfAndSingle<Half>(table, "f16");
  addHalfAndSingle<float>(table, "f32");
  addSingleAndDouble<float>(table, "f32");
  addSingleAndDouble<double>(table, "f64");
  addConversions(table);
  table.add("trig_preop_f64", [](double a, uint32_t n) { return segmentOfTwoOverPi(a, n); });
  table.add("mul_legacy_f32", [](float a, float b) { return legacyProduct(a, b); });
  table.add("mad_legacy_f32", [](float a, float b, float c) { return legacyProduct(a, b) + c; });
  table.add("fma_mixlo_f16", [](float a, float b, float c) { return Half(std::fma(a, b, c)); });
  table.add("dot2_f32_f16", [](HalfPair a, HalfPair b, float c) {
    return float(a.low * b.low + a.high * b.high + c);
  });
  table.add("dot2_f16_f16", [](HalfPair a, HalfPair b, Half c) {
    return Half(a.low * b.low + a.high * b.high + c);
  });
  table.add("fma_dx9_zero_f32",
            [](float a, float b, float c) { return a == 0 || b == 0 ? c : std::fma(a, b, c); });

  table.alias("fma_dx9_zero_f32", {"fmac_dx9_zero_f32"});
  table.alias("mul_legacy_f32", {"mul_dx9_zero_f32"});
  table.alias("cvt_rpi_i32_f32", {"cvt_nearest_i32_f32"});
  table.alias("cvt_flr_i32_f32", {"cvt_floor_i32_f32"});
  table.alias("cvt_pkrtz_f16_f32", {"cvt_pk_rtz_f16_f32"});
  table.alias("fma_f16", {"fma_legacy_f16", "fmac_f16", "fmaak_f16", "fmamk_f16"});
  table.alias("fma_f32", {"fmac_f32", "fmaak_f32", "fmamk_f32", "div_fmas_f32", "fma_mix_f32"});
  table.alias("fma_f64", {"fmac_f64", "div_fmas_f64"});
  table.alias("fma_mixlo_f16", {"fma_mixhi_f16"});
  table.alias("mad_f16", {"mac_f16", "madak_f16", "madmk_f16", "mad_legacy_f16"});
  table.alias("mad_f32", {"mac_f32", "madak_f32", "madmk_f32"});
  table.alias("div_fixup_f16", {"div_fixup_legacy_f16"});
  table.alias("dot2_f32_f16", {"dot2c_f32_f16", "dot2acc_f32_f16"});
  table.alias("rcp_f32", {"rcp_iflag_f32"});
  table.alias("exp_f32", {"exp_legacy_f32"});
  table.alias("log_f32", {"log_legacy_f32"});
}

} // namespace offlink::stubs
