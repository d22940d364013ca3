// What OpenMP programs need beyond LLVM's registration code.
#pragma once

#include "embedded/Embedded.h"
#include "host/inputs/Selection.h"

namespace offlink::host {

/// Adds the host's side of device printf if the images print, and the code that puts OpenMP's
/// entries first if other runtimes share the entry table. `table` is that table's section.
llvm::Error extendForOpenMP(llvm::Module &module, llvm::StringRef table, const Selection &selection,
                            embedded::Printing printing);

} // namespace offlink::host
