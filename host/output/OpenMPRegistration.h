// What OpenMP programs need beyond LLVM's registration code.
#pragma once

#include "host/inputs/Selection.h"
#include "host/output/LaunchHooks.h"

namespace offlink::host {

/// Adds the hooks, and the code that puts OpenMP's
/// entries first if other runtimes share the entry table. `table` is that table's section.
llvm::Error extendForOpenMP(llvm::Module &module, llvm::StringRef table, const Selection &selection,
                            LaunchHooks hooks);

} // namespace offlink::host
