// The vector ALU's operations on integers and bits.

#include "runtime-stubs/interpreter/VectorTable.h"

#include "llvm/Support/MathExtras.h"

using llvm::StringRef;

namespace offlink::stubs {
namespace {

/// Adds an operation that is given by its exact result, in the form that wraps to R and the form
/// that saturates.
template <class R, class... Sources, class F>
void addExact(VectorTable &table, StringRef stem, StringRef suffix, F) {
  table.add(stem, suffix, [](Sources... values) { return R(F()(int64_t(values)...)); });
  table.add(stem.str().append(suffix), " clamp",
            [](Sources... values) { return saturate<R>(F()(int64_t(values)...)); });
}

/// The low 24 bits, extended as T is.
template <class T> int64_t low24(int64_t value) { return extractField(T(value), 0, 24); }

template <class T> void addArithmetic(VectorTable &table, StringRef suffix) {
  addExact<T, T, T>(table, "add_", suffix, [](int64_t a, int64_t b) { return a + b; });
  addExact<T, T, T>(table, "sub_", suffix, [](int64_t a, int64_t b) { return a - b; });
  if constexpr (std::is_unsigned_v<T>)
    addExact<T, T, T>(table, "subrev_", suffix, [](int64_t a, int64_t b) { return b - a; });
  table.add("min_", suffix, [](T a, T b) { return std::min(a, b); });
  table.add("max_", suffix, [](T a, T b) { return std::max(a, b); });
  table.add("min3_", suffix, [](T a, T b, T c) { return std::min(std::min(a, b), c); });
  table.add("max3_", suffix, [](T a, T b, T c) { return std::max(std::max(a, b), c); });
  table.add("minmax_", suffix, [](T a, T b, T c) { return std::max(std::min(a, b), c); });
  table.add("maxmin_", suffix, [](T a, T b, T c) { return std::min(std::max(a, b), c); });
  table.add("med3_", suffix,
            [](T a, T b, T c) { return std::clamp(c, std::min(a, b), std::max(a, b)); });
}

/// `sign` is the letter that mnemonics use for T.
template <class T> void addMultiplication(VectorTable &table, const std::string &sign) {
  using Narrow = std::conditional_t<std::is_signed_v<T>, int16_t, uint16_t>;
  using Wide = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
  auto multiplyAdd = [](int64_t a, int64_t b, int64_t c) { return a * b + c; };
  std::string from24 = sign + "32_" + sign + "24";
  addExact<Narrow, Narrow, Narrow, Narrow>(table, "mad_", sign + "16", multiplyAdd);
  table.alias("mad_" + sign + "16", {("mad_legacy_" + sign + "16").c_str()});
  addExact<T, Narrow, Narrow, T>(table, "mad_", sign + "32_" + sign + "16", multiplyAdd);
  addExact<T, T, T>(table, "mul_", from24,
                    [](int64_t a, int64_t b) { return low24<T>(a) * low24<T>(b); });
  addExact<T, T, T, T>(table, "mad_", from24, [](int64_t a, int64_t b, int64_t c) {
    return low24<T>(a) * low24<T>(b) + c;
  });
  table.add("mul_hi_", from24, [](T a, T b) { return T(low24<T>(a) * low24<T>(b) >> 32); });
  table.add("mul_hi_", sign + "32", [](T a, T b) { return T(Wide(a) * b >> 32); });
  // The flag is bit 64 of the exact result.
  table.add("mad_", sign + "64_" + sign + "32", [](T a, T b, Wide c) {
    Wide sum = 0;
    bool overflows = __builtin_add_overflow(Wide(a) * b, c, &sum);
    return Flagged<Wide>{sum, overflows != std::cmp_less(sum, 0)};
  });
}

Flagged<uint32_t> addCarrying(uint32_t a, uint32_t b, bool carry) {
  uint32_t sum = a + b + carry;
  return {sum, carry ? sum <= a : sum < a};
}

Flagged<uint32_t> subtractBorrowing(uint32_t a, uint32_t b, bool borrow) {
  return {a - b - borrow, borrow ? a <= b : a < b};
}

Flagged<uint32_t> limitTo(uint32_t limit, Flagged<uint32_t> result) {
  return {result.flag ? limit : result.value, result.flag};
}

void addCarryChains(VectorTable &table) {
  using U = uint32_t;
  table.add("add_co_u32", [](U a, U b) { return addCarrying(a, b, false); });
  table.add("sub_co_u32", [](U a, U b) { return subtractBorrowing(a, b, false); });
  table.add("subrev_co_u32", [](U a, U b) { return subtractBorrowing(b, a, false); });
  table.add("addc_co_u32", [](U a, U b, bool carry) { return addCarrying(a, b, carry); });
  table.add("subb_co_u32", [](U a, U b, bool borrow) { return subtractBorrowing(a, b, borrow); });
  table.add("subbrev_co_u32",
            [](U a, U b, bool borrow) { return subtractBorrowing(b, a, borrow); });
  table.add("add_co_u32 clamp", [](U a, U b) { return limitTo(~0u, addCarrying(a, b, false)); });
  table.add("sub_co_u32 clamp",
            [](U a, U b) { return limitTo(0, subtractBorrowing(a, b, false)); });
  table.add("subrev_co_u32 clamp",
            [](U a, U b) { return limitTo(0, subtractBorrowing(b, a, false)); });
}

template <class T> void addWidth(VectorTable &table, StringRef width) {
  using Signed = std::make_signed_t<T>;
  using Count = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
  table.add("lshlrev_b", width, [](Count n, T a) { return T(a << shiftCount<T>(n)); });
  table.add("lshrrev_b", width, [](Count n, T a) { return T(a >> shiftCount<T>(n)); });
  table.add("ashrrev_i", width, [](Count n, Signed a) { return T(a >> shiftCount<T>(n)); });
  table.add("compare_u", width,
            [](T a, T b, uint32_t set) { return bool(relationOf(a, b) & set); });
  table.add("compare_i", width,
            [](Signed a, Signed b, uint32_t set) { return bool(relationOf(a, b) & set); });
}

/// These are frequent enough to earn a loop each.
template <class T> void addComparisons(VectorTable &table, StringRef type) {
  table.add("cmp_eq_", type, [](T a, T b) { return a == b; });
  table.add("cmp_ne_", type, [](T a, T b) { return a != b; });
  table.add("cmp_lt_", type, [](T a, T b) { return a < b; });
  table.add("cmp_le_", type, [](T a, T b) { return a <= b; });
  table.add("cmp_gt_", type, [](T a, T b) { return a > b; });
  table.add("cmp_ge_", type, [](T a, T b) { return a >= b; });
}

/// One byte of v_perm_b32's result: a byte of the pair, the sign of one of its words, or a
/// constant.
uint32_t permutedByte(uint64_t pair, uint32_t selector) {
  if (selector < 8)
    return pair >> 8 * selector & 0xff;
  if (selector < 12)
    return (pair >> (16 * (selector - 8) + 15) & 1) * 0xff;
  return selector == 12 ? 0 : 0xff;
}

template <class T> void addLogic(VectorTable &table, StringRef width) {
  table.add("mov_b", width, [](T a) { return a; });
  table.add("cndmask_b", width, [](T a, T b, bool second) { return second ? b : a; });
  table.add("not_b", width, [](T a) { return T(~a); });
  table.add("and_b", width, [](T a, T b) { return T(a & b); });
  table.add("or_b", width, [](T a, T b) { return T(a | b); });
  table.add("xor_b", width, [](T a, T b) { return T(a ^ b); });
}

void addBitOperations(VectorTable &table) {
  using U = uint32_t;
  addLogic<uint16_t>(table, "16");
  addLogic<U>(table, "32");
  table.add("mov_b64", [](uint64_t a) { return a; });
  table.alias("mov_b32", {"accvgpr_read_b32", "accvgpr_write_b32", "accvgpr_mov_b32"});
  table.add("xor3_b32", [](U a, U b, U c) { return a ^ b ^ c; });
  table.add("xnor_b32", [](U a, U b) { return ~(a ^ b); });
  table.add("or3_b32", [](U a, U b, U c) { return a | b | c; });
  table.add("and_or_b32", [](U a, U b, U c) { return (a & b) | c; });
  table.add("lshl_or_b32", [](U a, U n, U c) { return a << shiftCount<U>(n) | c; });
  table.add("bfi_b32", [](U mask, U a, U b) { return (mask & a) | (~mask & b); });
  table.add("bfm_b32", [](U n, U at) { return bitFieldMask<U>(n, at); });
  table.add("bfe_u32", [](U a, U at, U n) { return extractField(a, at, n & 31); });
  table.add("bfe_i32", [](int32_t a, U at, U n) { return extractField(a, at, n & 31); });
  table.add("bfrev_b32", [](U a) { return llvm::reverseBits(a); });
  table.add("bcnt_u32_b32", [](U a, U b) { return std::popcount(a) + b; });
  table.add("ffbl_b32", [](U a) { return lowestSetBit(a); });
  table.add("ffbh_u32", [](U a) { return leadingZeros(a); });
  table.add("ffbh_i32", [](int32_t a) { return leadingSignBits(a); });
  table.add("alignbit_b32",
            [](U a, U b, uint16_t n) { return U(llvm::Make_64(a, b) >> (n & 31)); });
  table.add("alignbyte_b32",
            [](U a, U b, uint16_t n) { return U(llvm::Make_64(a, b) >> 8 * (n & 3)); });
  table.add("perm_b32", [](U a, U b, U selectors) {
    U result = 0;
    for (unsigned at = 0; at < 32; at += 8)
      result |= permutedByte(llvm::Make_64(a, b), selectors >> at & 0xff) << at;
    return result;
  });
}

/// The sum of `term` over the `width`-bit elements of a and b, which are extended as T is.
template <class T, class F> int64_t sumOverElements(int64_t a, int64_t b, unsigned width, F term) {
  int64_t sum = 0;
  for (unsigned at = 0; at < 32; at += width)
    sum += term(int64_t(extractField(T(a), at, width)), int64_t(extractField(T(b), at, width)));
  return sum;
}

template <class T, unsigned Width> void addDotProduct(VectorTable &table, StringRef name) {
  addExact<T, T, T, T>(table, name, "", [](int64_t a, int64_t b, int64_t c) {
    return c + sumOverElements<T>(a, b, Width, std::multiplies());
  });
}

/// The signed sum over elements that are extended as A and as B are.
template <class A, class B, unsigned Width>
void addMixedDotProduct(VectorTable &table, StringRef name) {
  addExact<int32_t, A, B, int32_t>(table, name, "", [](int64_t a, int64_t b, int64_t sum) {
    for (unsigned at = 0; at < 32; at += Width)
      sum += int64_t(extractField(A(a), at, Width)) * extractField(B(b), at, Width);
    return sum;
  });
}

/// The digit after the name has a bit for each source that is signed.
template <unsigned Width> void addMixedDotProducts(VectorTable &table, const std::string &name) {
  addMixedDotProduct<uint32_t, uint32_t, Width>(table, name + " 0");
  addMixedDotProduct<int32_t, uint32_t, Width>(table, name + " 1");
  addMixedDotProduct<uint32_t, int32_t, Width>(table, name + " 2");
  addMixedDotProduct<int32_t, int32_t, Width>(table, name + " 3");
}

template <unsigned Width, unsigned Shift = 0, bool SkipsZero = false>
void addDifferenceSum(VectorTable &table, StringRef name) {
  using U = uint32_t;
  addExact<U, U, U, U>(table, name, "", [](int64_t a, int64_t b, int64_t c) {
    auto distance = [](int64_t x, int64_t y) { return SkipsZero && !y ? 0 : std::abs(x - y); };
    return c + (sumOverElements<U>(a, b, Width, distance) << Shift);
  });
}

void addElementOperations(VectorTable &table) {
  using U = uint32_t;
  addDotProduct<int32_t, 16>(table, "dot2_i32_i16");
  addDotProduct<int32_t, 8>(table, "dot4_i32_i8");
  addDotProduct<int32_t, 4>(table, "dot8_i32_i4");
  addDotProduct<U, 16>(table, "dot2_u32_u16");
  addDotProduct<U, 8>(table, "dot4_u32_u8");
  addDotProduct<U, 4>(table, "dot8_u32_u4");
  addMixedDotProducts<8>(table, "dot4_i32_iu8");
  addMixedDotProducts<4>(table, "dot8_i32_iu4");
  table.alias("dot2_i32_i16", {"dot2c_i32_i16"});
  table.alias("dot4_i32_i8", {"dot4c_i32_i8"});
  table.alias("dot8_i32_i4", {"dot8c_i32_i4"});
  addDifferenceSum<8>(table, "sad_u8");
  addDifferenceSum<8, 16>(table, "sad_hi_u8");
  addDifferenceSum<8, 0, true>(table, "msad_u8");
  addDifferenceSum<16>(table, "sad_u16");
  addDifferenceSum<32>(table, "sad_u32");
  table.add("lerp_u8", [](U a, U b, U round) {
    U result = 0;
    for (unsigned at = 0; at < 32; at += 8)
      result |= ((a >> at & 0xff) + (b >> at & 0xff) + (round >> at & 1)) >> 1 << at;
    return result;
  });
  table.add("cvt_pk_u16_u32",
            [](U a, U b) { return std::min(a, 0xffffu) | std::min(b, 0xffffu) << 16; });
  table.add("cvt_pk_i16_i32", [](int32_t a, int32_t b) {
    return toBits(saturate<int16_t>(a)) | U(toBits(saturate<int16_t>(b))) << 16;
  });
  table.add("sat_pk_u8_i16", [](int32_t a) {
    return uint16_t(saturate<uint8_t>(extractField(a, 0, 16)) | saturate<uint8_t>(a >> 16) << 8);
  });
  table.add("cvt_i32_i16", [](int16_t a) { return int32_t(a); });
  table.add("cvt_u32_u16", [](uint16_t a) { return U(a); });
}

void addRdnaNames(VectorTable &table) {
  for (std::string type : {"u16", "i16", "u32", "i32"}) {
    table.alias("add_" + type, {("add_nc_" + type).c_str()});
    table.alias("sub_" + type, {("sub_nc_" + type).c_str()});
  }
  table.alias("subrev_u32", {"subrev_nc_u32"});
  table.alias("addc_co_u32", {"add_co_ci_u32"});
  table.alias("subb_co_u32", {"sub_co_ci_u32"});
  table.alias("subbrev_co_u32", {"subrev_co_ci_u32"});
  table.alias("ffbl_b32", {"ctz_i32_b32"});
  table.alias("ffbh_u32", {"clz_i32_u32"});
  table.alias("ffbh_i32", {"cls_i32"});
}

} // namespace

void addIntegerOperations(VectorTable &table) {
  using U = uint32_t;
  addArithmetic<uint16_t>(table, "u16");
  addArithmetic<int16_t>(table, "i16");
  addArithmetic<uint32_t>(table, "u32");
  addArithmetic<int32_t>(table, "i32");
  addMultiplication<uint32_t>(table, "u");
  addMultiplication<int32_t>(table, "i");
  table.add("mul_lo_u16", [](uint16_t a, uint16_t b) { return uint16_t(U(a) * b); });
  table.add("mul_lo_u32", [](U a, U b) { return a * b; });
  table.add("add3_u32", [](U a, U b, U c) { return a + b + c; });
  table.add("xad_u32", [](U a, U b, U c) { return (a ^ b) + c; });
  table.add("lshl_add_u32", [](U a, U n, U c) { return (a << shiftCount<U>(n)) + c; });
  table.add("lshl_add_u64", [](uint64_t a, U n, uint64_t c) { return (a << (n & 7)) + c; });
  table.add("add_lshl_u32", [](U a, U b, U n) { return (a + b) << shiftCount<U>(n); });
  addCarryChains(table);
  addWidth<uint16_t>(table, "16");
  addWidth<uint32_t>(table, "32");
  addWidth<uint64_t>(table, "64");
  addComparisons<uint32_t>(table, "u32");
  addComparisons<int32_t>(table, "i32");
  addBitOperations(table);
  addElementOperations(table);
  addRdnaNames(table);
}

} // namespace offlink::stubs
