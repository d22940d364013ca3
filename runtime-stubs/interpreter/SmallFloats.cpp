#include "runtime-stubs/interpreter/SmallFloats.h"

#include "runtime-stubs/interpreter/VectorTable.h"

namespace offlink::stubs {
namespace {

constexpr uint8_t byteSign = 0x80, byteNan = 0x80;

template <const ByteFloat &Format>
void addConversions(VectorTable &table, const std::string &name) {
  table.add("cvt_f32_", name, [](uint32_t a) { return Format.decode(a); });
  table.add("cvt_pk_f32_", name, [](uint32_t a) {
    return toBits(Format.decode(a)) | uint64_t(toBits(Format.decode(a >> 8))) << 32;
  });
  table.add("cvt_pk_" + name, "_f32",
            [](float a, float b) { return uint16_t(Format.encode(a) | Format.encode(b) << 8); });
  table.add("cvt_sr_" + name, "_f32",
            [](float a, uint32_t noise) { return uint16_t(Format.encode(a, noise)); });
}

float dotProduct(uint32_t a, uint32_t b, float c) {
  return float(double(fromBrainFloat(a)) * fromBrainFloat(b) +
               double(fromBrainFloat(a >> 16)) * fromBrainFloat(b >> 16) + c);
}

} // namespace

float ByteFloat::decode(uint8_t bits) const {
  if (bits == byteNan)
    return NAN;
  int exponent = (bits & ~byteSign) >> fractionBits, one = 1 << fractionBits;
  int significand = bits % one + (exponent ? one : 0);
  float magnitude = std::ldexp(float(significand), std::max(exponent, 1) - bias - fractionBits);
  return bits & byteSign ? -magnitude : magnitude;
}

uint8_t ByteFloat::encode(float value, std::optional<uint32_t> noise) const {
  if (!std::isfinite(value))
    return byteNan;
  int exponent = std::max(std::ilogb(value), 1 - bias);
  double places = std::ldexp(double(std::abs(value)), fractionBits - exponent);
  places = noise ? std::floor(places + std::ldexp(*noise, -32)) : roundeven(places);
  // The leading one, and any carry out of the fraction, add to the exponent.
  int bits = ((exponent + bias - 1) << fractionBits) + int(places);
  if (bits >= byteSign)
    return byteNan;
  return bits != 0 && value < 0 ? bits | byteSign : bits;
}

void addSmallFloatOperations(VectorTable &table) {
  addConversions<fp8>(table, "fp8");
  addConversions<bf8>(table, "bf8");
  table.add("dot2_f32_bf16", [](uint32_t a, uint32_t b, float c) { return dotProduct(a, b, c); });
  table.add("dot2_bf16_bf16", [](uint32_t a, uint32_t b, uint16_t c) {
    return toBrainFloat(dotProduct(a, b, fromBrainFloat(c)));
  });
  table.alias("dot2_f32_bf16", {"dot2acc_f32_bf16"});
}

} // namespace offlink::stubs
