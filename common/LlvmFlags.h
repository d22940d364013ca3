// Sets LLVM's switches, which are global to a process.
#pragma once

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace offlink {

/// Returns the value that it had.
llvm::Expected<bool> setFlag(llvm::StringRef name, bool value);

/// Sets it for one step.
llvm::Error withFlag(llvm::StringRef name, bool value, llvm::function_ref<llvm::Error()> step);

} // namespace offlink
