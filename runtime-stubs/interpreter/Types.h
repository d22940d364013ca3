// The types of operands, and how a C++ signature is turned into a list of them.

#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_TYPES_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_TYPES_H

#include <bit>
#include <cstdint>
#include <type_traits>

namespace offlink::stubs {

/// A 16-bit float. Arithmetic is done in double and rounded once, on the way back.
struct Half {
  uint16_t bits;

  Half() = default;
  Half(double value) : bits(std::bit_cast<uint16_t>(static_cast<_Float16>(value))) {}
  operator double() const { return std::bit_cast<_Float16>(bits); }
};

struct HalfPair {
  Half low, high;
};

/// `Mask` is one bit a lane, in a pair of scalar registers.
enum class Type : uint8_t { Mask, Int16, Int32, Signed64, Unsigned64, F16, F16Pair, F32, F64 };

constexpr bool isWide(Type type) {
  return type == Type::Signed64 || type == Type::Unsigned64 || type == Type::F64;
}
constexpr bool isNarrow(Type type) { return type == Type::Int16 || type == Type::F16; }
constexpr bool isFloat(Type type) { return type >= Type::F16; }

template <class T> constexpr Type typeOf() {
  if (std::is_same_v<T, bool>)
    return Type::Mask;
  if (std::is_same_v<T, Half>)
    return Type::F16;
  if (std::is_same_v<T, HalfPair>)
    return Type::F16Pair;
  if (std::is_floating_point_v<T>)
    return sizeof(T) == 4 ? Type::F32 : Type::F64;
  if (sizeof(T) == 8)
    return std::is_signed_v<T> ? Type::Signed64 : Type::Unsigned64;
  return sizeof(T) == 2 ? Type::Int16 : Type::Int32;
}

/// The unsigned integer of T's size.
template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, uint64_t,
                                  std::conditional_t<sizeof(T) == 4, uint32_t, uint16_t>>;

template <class T> T fromBits(uint64_t bits) { return std::bit_cast<T>(BitsOf<T>(bits)); }
template <class T> BitsOf<T> toBits(T value) { return std::bit_cast<BitsOf<T>>(value); }

// Bit operations that the scalar and the vector unit have in common. A search that finds nothing
// gives -1.

template <class T> uint32_t lowestSetBit(T value) { return value ? std::countr_zero(value) : ~0u; }
template <class T> uint32_t leadingZeros(T value) { return value ? std::countl_zero(value) : ~0u; }
template <class T> uint32_t leadingSignBits(T value) {
  return leadingZeros(BitsOf<T>(value < 0 ? ~value : value));
}

/// Shift counts wrap at the operand's width.
template <class T> unsigned shiftCount(uint32_t count) { return count & (8 * sizeof(T) - 1); }

template <class T> T bitFieldMask(uint32_t width, uint32_t offset) {
  return ((T(1) << shiftCount<T>(width)) - 1) << shiftCount<T>(offset);
}

/// Extended by the sign if T has one.
template <class T> T extractField(T value, uint32_t offset, uint32_t width) {
  T shifted = value >> shiftCount<T>(offset);
  if (width == 0 || width >= 8 * sizeof(T))
    return width ? shifted : 0;
  unsigned unused = 8 * sizeof(T) - width;
  return T(BitsOf<T>(shifted) << unused) >> unused;
}

/// How two values compare. A predicate is the set of relations for which it holds.
enum Relation : uint8_t { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

template <class T> uint32_t relationOf(T a, T b) {
  uint32_t ordered = (a < b ? Less : 0) | (a == b ? Equal : 0) | (a > b ? Greater : 0);
  return std::is_integral_v<T> || ordered ? ordered : uint32_t(Unordered);
}

} // namespace offlink::stubs

#endif
