// The C files of this folder as bitcode: the code that offlink adds to users' programs.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace offlink::embedded {

/// The device variable that points to the print buffer.
constexpr llvm::StringLiteral printBufferPointer = "__offlink_print_buffer";

llvm::StringRef devicePrintBitcode();
llvm::StringRef deviceSilenceBitcode();
llvm::StringRef hostPrintBitcode();
llvm::StringRef openMPEntriesFirstBitcode();

} // namespace offlink::embedded
