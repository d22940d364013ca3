// offlink cache: shows the cache's statistics, sets its size limit, or clears it.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace offlink {

llvm::Error cacheCommand(llvm::ArrayRef<const char *> arguments);

} // namespace offlink
