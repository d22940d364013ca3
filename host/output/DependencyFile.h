// Edits the Makefile fragment that a linker writes for --dependency-file.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace offlink::host {

std::string editDependencies(llvm::StringRef text, llvm::ArrayRef<std::string> removed,
                             llvm::ArrayRef<std::string> added);

} // namespace offlink::host
