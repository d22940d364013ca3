// Writes the files that the reports and tools make, without harm to what is there.
#pragma once

#include "llvm/Support/FileSystem.h"

namespace offlink::wrapper {

/// Puts a complete file at `path`, or leaves what was there. "-" is standard output.
llvm::Error replaceFile(llvm::StringRef path, llvm::StringRef contents,
                        unsigned permissions = llvm::sys::fs::all_read | llvm::sys::fs::all_write);

} // namespace offlink::wrapper
