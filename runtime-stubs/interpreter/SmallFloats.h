// The float formats that the host does not have: bfloat16, and CDNA 3's two of eight bits.

#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_SMALLFLOATS_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_SMALLFLOATS_H

#include "runtime-stubs/interpreter/Types.h"

#include <cmath>
#include <optional>

namespace offlink::stubs {

/// A bfloat16 is the upper half of a float.
inline float fromBrainFloat(uint16_t bits) { return fromBits<float>(uint32_t(bits) << 16); }

/// Rounds to even.
inline uint16_t toBrainFloat(float value) {
  uint32_t bits = toBits(value);
  return (std::isnan(value) ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/// It has no infinity, and what would be its negative zero is its only NaN.
struct ByteFloat {
  int fractionBits, bias;

  float decode(uint8_t bits) const;
  /// Rounds to even, or else down after adding `noise` / 2^32 of the last place. What is too large
  /// becomes a NaN.
  uint8_t encode(float value, std::optional<uint32_t> noise = std::nullopt) const;
};

inline constexpr ByteFloat fp8 = {3, 8}, bf8 = {2, 16};

} // namespace offlink::stubs

#endif
