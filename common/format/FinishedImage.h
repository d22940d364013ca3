// Reads what clang writes after the pass plugin has had a module compiled.
#pragma once

#include "llvm/Support/Error.h"

namespace offlink {

/// A quick test, for an object or bitcode.
bool holdsFinishedImage(llvm::StringRef bytes);

llvm::Expected<std::string> takeFinishedImage(llvm::StringRef bytes);

} // namespace offlink
