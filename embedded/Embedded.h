// The sources of this folder as bitcode: the code that offlink adds to users' programs.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace offlink::embedded {

/// How long a program's images may print.
enum class Printing : uint8_t { None, InRegions, UntilExit };

/// The device variable that leads to the print buffers, and in 64-bit words its size and that of
/// the notes before it.
constexpr llvm::StringLiteral printMailbox = "__offlink_print_mailbox";
constexpr unsigned printMailboxWords = 2, printNotesWords = 3;
/// The host's constant that says whether an image may print from a destructor.
constexpr llvm::StringLiteral printsAtExit = "__offlink_print_at_exit";

/// What the support library calls to print a message. Each runtime has its own definition.
constexpr llvm::StringLiteral reportFunction = "__offlink_report";

/// Each function that HostMaps.c exports has this before the name of the one that it replaces.
constexpr llvm::StringLiteral mendedPrefix = "__offlink_mend";

/// One source file of the device support library.
struct SupportPart {
  llvm::StringRef name, bitcode;
};

llvm::ArrayRef<SupportPart> supportLibrary();

llvm::StringRef deviceFarewellBitcode();
llvm::StringRef deviceHeapBitcode();
llvm::StringRef devicePrintBitcode();
llvm::StringRef deviceSilenceBitcode();
llvm::StringRef hostHeapBitcode();
llvm::StringRef hostMapsBitcode();
llvm::StringRef hostPrintBitcode();
llvm::StringRef openMPEntriesFirstBitcode();
llvm::StringRef openMPRuntimeBitcode();

} // namespace offlink::embedded
