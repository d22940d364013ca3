// LLVM's maths intrinsics that the AMDGPU back end cannot select.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace offlink::maths {

/// The C function that does the same for one element: "sin" for "llvm.sin.v2f64". Empty if the back
/// end needs none.
std::string replacementOf(llvm::StringRef intrinsic);

/// What replaces the instruction `frem`. It takes doubles.
constexpr llvm::StringLiteral remainder = "__offlink_frem";

} // namespace offlink::maths
