// How the pass plugin in clang and the wrapper share a HIP compile. See docs/compiling.md.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace offlink::compile_step {

/// More flags for every run of the wrapper.
constexpr llvm::StringLiteral flagsVariable = "OFFLINK_FLAGS";

/// The wrapper's exit status when clang should compile the module itself.
constexpr int declinedStatus = 3;

/// The wrapper prints a line for each loop pragma that it could not follow: the function's symbol,
/// this separator, and LLVM's message.
constexpr char messageSeparator = '\t';

/// Clang's output then holds only the finished image, in this variable and section.
constexpr llvm::StringLiteral imageName = "__offlink_image", imageSection = ".offlink.image";

/// It also leaves this symbol undefined, so that any other linker fails, and says why.
constexpr llvm::StringLiteral linkerDemand =
    "offlink has compiled this code, so offlink's lld must come first among the -B folders";

} // namespace offlink::compile_step
