// Stands in for the lld to which clang's old HIP driver hands each device link.
#pragma once

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace offlink::wrapper {

/// `link` is given the wrapper's arguments for the same link. It is not called if the real lld, or
/// a linker wrapper that runs later, is to do the work.
llvm::Error runAsLld(llvm::ArrayRef<const char *> arguments,
                     llvm::function_ref<llvm::Error(llvm::ArrayRef<const char *>)> link);

} // namespace offlink::wrapper
