#include "common/abi/Maths.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offlink::maths {

std::string replacementOf(StringRef intrinsic) {
  constexpr StringLiteral neverSelected = "tan asin acos atan atan2 sinh cosh tanh",
                          selectedForFloat = "sin cos exp exp2 exp10 log log2 log10 pow";
  if (!intrinsic.consume_front("llvm."))
    return "";
  auto [name, types] = intrinsic.split('.');
  StringRef type = types.split('.').first;
  bool isDouble = type.ends_with("f64"), isFloat = type.ends_with("f32");
  if (name == "powi")
    return isDouble ? "__powidf2" : isFloat ? "__powisf2" : "";
  if (name == "pow" && isFloat)
    return "__offlink_powf";
  if (is_contained(split(neverSelected, ' '), name) && (isDouble || isFloat))
    return name.str() + (isDouble ? "" : "f");
  return isDouble && is_contained(split(selectedForFloat, ' '), name) ? name.str() : "";
}

} // namespace offlink::maths
