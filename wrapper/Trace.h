// Writes the time trace of a link.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace offlink::wrapper {

/// Joins this process's trace with those of its workers, on one clock.
llvm::Error writeTrace(llvm::StringRef path, llvm::ArrayRef<std::string> workerTraces);

} // namespace offlink::wrapper
