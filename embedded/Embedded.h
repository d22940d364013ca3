// The C files of this folder as bitcode: the code that offlink adds to users' programs.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace offlink::embedded {

/// How long a program's images may print.
enum class Printing : uint8_t { None, InRegions, UntilExit };

/// The device variable that leads to the print buffers, and its size in 64-bit words.
constexpr llvm::StringLiteral printMailbox = "__offlink_print_mailbox";
constexpr unsigned printMailboxWords = 3;
/// The host's constant that says whether an image may print from a destructor.
constexpr llvm::StringLiteral printsAtExit = "__offlink_print_at_exit";

llvm::StringRef deviceFarewellBitcode();
llvm::StringRef deviceHeapBitcode();
llvm::StringRef devicePrintBitcode();
llvm::StringRef deviceSilenceBitcode();
llvm::StringRef hostPrintBitcode();
llvm::StringRef openMPEntriesFirstBitcode();

} // namespace offlink::embedded
