// What the source says of a variable that clang may globalize. A note is an annotation, which clang
// turns into a call with the variable's address. Its text is one of these, and then a number.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
} // namespace llvm

namespace offlink::workarounds {

constexpr llvm::StringLiteral bytesNote = "offlink-bytes=", alignmentNote = "offlink-alignment=";

/// Corrects the allocations that have notes, and removes all notes. Returns whether there were any.
bool applyVariableNotes(llvm::Module &module);

} // namespace offlink::workarounds
