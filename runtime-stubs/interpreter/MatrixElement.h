// The types of the values that matrix instructions multiply.

#ifndef OFFLINK_RUNTIME_STUBS_INTERPRETER_MATRIXELEMENT_H
#define OFFLINK_RUNTIME_STUBS_INTERPRETER_MATRIXELEMENT_H

#include "runtime-stubs/interpreter/SmallFloats.h"
#include "runtime-stubs/interpreter/VectorTable.h"

#include "llvm/ADT/StringSwitch.h"

namespace offlink::stubs {

enum class Element : uint8_t { U4, I4, U8, I8, Fp8, Bf8, F16, Bf16, Xf32, F32, F64 };

inline std::optional<Element> parseElement(llvm::StringRef name, bool isSigned = true) {
  return llvm::StringSwitch<std::optional<Element>>(name)
      .Case("iu4", isSigned ? Element::I4 : Element::U4)
      .Case("iu8", isSigned ? Element::I8 : Element::U8)
      .Case("i8", Element::I8)
      .Case("fp8", Element::Fp8)
      .Case("bf8", Element::Bf8)
      .Case("f16", Element::F16)
      .Case("bf16", Element::Bf16)
      .Case("xf32", Element::Xf32)
      .Case("f32", Element::F32)
      .Case("f64", Element::F64)
      .Default(std::nullopt);
}

constexpr bool isInteger(Element element) { return element <= Element::I8; }

/// One of the values that a lane has packed into consecutive registers.
inline double readElement(Element element, const Row *rows, unsigned lane, unsigned index) {
  auto bits = [&](unsigned width) {
    return extractField(rows[index * width / 32][lane], index * width, width);
  };
  switch (element) {
  case Element::U4:
    return bits(4);
  case Element::I4:
    return extractField(int32_t(bits(4)), 0, 4);
  case Element::U8:
    return bits(8);
  case Element::I8:
    return extractField(int32_t(bits(8)), 0, 8);
  case Element::Fp8:
    return fp8.decode(bits(8));
  case Element::Bf8:
    return bf8.decode(bits(8));
  case Element::F16:
    return fromBits<Half>(bits(16));
  case Element::Bf16:
    return fromBrainFloat(bits(16));
  case Element::Xf32:
    // It keeps ten bits of the fraction.
    return fromBits<float>(bits(32) & ~0x1fffu);
  case Element::F32:
    return fromBits<float>(bits(32));
  case Element::F64:
    break;
  }
  return loadLane<double>(rows, lane);
}

} // namespace offlink::stubs

#endif
