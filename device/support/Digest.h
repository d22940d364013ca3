// Content hashes, from which cache keys are made.
#pragma once

#include "llvm/ADT/StringRef.h"

#include <string>

namespace offlink::device {

/// 160 bits of BLAKE3, as hexadecimal digits.
using Digest = std::string;
constexpr size_t digestBytes = 20;

Digest digestOf(llvm::StringRef bytes);

/// Identifies the running build of offlink together with the LLVM that it has loaded.
Digest buildDigest();

} // namespace offlink::device
