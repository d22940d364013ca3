// Gives clang's own code generator the workarounds that the link's has.
#pragma once

#include "workarounds/Selection.h"

namespace offlink::plugin {

/// Holds for the rest of the process, which compiles one module.
llvm::Error repairCodeGenerator(const workarounds::Selection &selection,
                                const llvm::Module &module);

} // namespace offlink::plugin
